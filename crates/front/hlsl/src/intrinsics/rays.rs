//! Tracing rays: from a ray-tracing stage, and inline through a `RayQuery`.

use scoria_lower::Role;
use scoria_spirv::{BuiltIn, Op, StorageClass};

use crate::check::{Operator, Term, Terms, Unary};
use crate::front::{Checked, Front, Name, Reported};
use crate::scopes::Entity;
use crate::types::{Base, Kind, Ty};

pub(super) const TRANSFORM: Ty = Base::Float.matrix(4, 3);
const FLOAT3: Ty = Base::Float.vector(3);

/// What can be asked of the candidate or the committed hit, by what follows that word in the method's name.
static HIT_QUERIES: [(&str, Op, Ty); 17] = [
    ("Type", Op::RayQueryGetIntersectionTypeKHR, Ty::UINT),
    ("Status", Op::RayQueryGetIntersectionTypeKHR, Ty::UINT),
    ("RayT", Op::RayQueryGetIntersectionTKHR, Ty::FLOAT),
    ("TriangleRayT", Op::RayQueryGetIntersectionTKHR, Ty::FLOAT),
    ("InstanceIndex", Op::RayQueryGetIntersectionInstanceIdKHR, Ty::UINT),
    ("InstanceID", Op::RayQueryGetIntersectionInstanceCustomIndexKHR, Ty::UINT),
    (
        "InstanceContributionToHitGroupIndex",
        Op::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR,
        Ty::UINT,
    ),
    ("GeometryIndex", Op::RayQueryGetIntersectionGeometryIndexKHR, Ty::UINT),
    ("PrimitiveIndex", Op::RayQueryGetIntersectionPrimitiveIndexKHR, Ty::UINT),
    ("ObjectRayOrigin", Op::RayQueryGetIntersectionObjectRayOriginKHR, FLOAT3),
    ("ObjectRayDirection", Op::RayQueryGetIntersectionObjectRayDirectionKHR, FLOAT3),
    ("ObjectToWorld3x4", Op::RayQueryGetIntersectionObjectToWorldKHR, TRANSFORM),
    ("ObjectToWorld4x3", Op::RayQueryGetIntersectionObjectToWorldKHR, TRANSFORM),
    ("WorldToObject3x4", Op::RayQueryGetIntersectionWorldToObjectKHR, TRANSFORM),
    ("WorldToObject4x3", Op::RayQueryGetIntersectionWorldToObjectKHR, TRANSFORM),
    ("TriangleBarycentrics", Op::RayQueryGetIntersectionBarycentricsKHR, Base::Float.vector(2)),
    ("TriangleFrontFace", Op::RayQueryGetIntersectionFrontFaceKHR, Ty::BOOL),
];

/// The other methods: each with its instruction, its result and how many arguments it takes.
static METHODS: [(&str, Op, Ty, u8); 10] = [
    ("TraceRayInline", Op::RayQueryInitializeKHR, Ty::VOID, 4),
    ("Proceed", Op::RayQueryProceedKHR, Ty::BOOL, 0),
    ("Abort", Op::RayQueryTerminateKHR, Ty::VOID, 0),
    ("CommitNonOpaqueTriangleHit", Op::RayQueryConfirmIntersectionKHR, Ty::VOID, 0),
    ("CommitProceduralPrimitiveHit", Op::RayQueryGenerateIntersectionKHR, Ty::VOID, 1),
    ("CandidateProceduralPrimitiveNonOpaque", Op::RayQueryGetIntersectionCandidateAABBOpaqueKHR, Ty::BOOL, 0),
    ("RayFlags", Op::RayQueryGetRayFlagsKHR, Ty::UINT, 0),
    ("RayTMin", Op::RayQueryGetRayTMinKHR, Ty::FLOAT, 0),
    ("WorldRayOrigin", Op::RayQueryGetWorldRayOriginKHR, FLOAT3, 0),
    ("WorldRayDirection", Op::RayQueryGetWorldRayDirectionKHR, FLOAT3, 0),
];

impl Front<'_> {
    pub(super) fn ray_query_method(
        &mut self,
        query: Term,
        flags: u32,
        name: Name,
        arguments: &[Term],
    ) -> Checked<Term> {
        let mut operands = Terms::from_slice(&[self.address(query)]);
        let Some(&(method, op, ty, count)) = METHODS.iter().find(|row| row.0 == self.text(name.symbol)) else {
            return self.hit_query(query, operands[0], name, arguments);
        };
        self.require_count(method, (count, count), arguments.len())?;
        match *arguments {
            [structure, own_flags, mask, ray] => {
                let (flags, own_flags) = (self.uint(flags), self.convert(own_flags, Ty::UINT)?);
                let flags = self.binary(Operator::Or, flags, own_flags)?;
                operands.extend(self.ray_operands(structure, &[flags, mask], ray)?);
            }
            [distance] => operands.push(self.convert(distance, Ty::FLOAT)?),
            _ => {}
        }
        let result = self.instruction(op, ty, &operands);
        if method.ends_with("NonOpaque") { self.unary(Unary::Not, result) } else { Ok(result) }
    }

    fn hit_query(&mut self, query: Term, pointer: Term, name: Name, arguments: &[Term]) -> Checked<Term> {
        let method = self.text(name.symbol);
        let (is_committed, asked) =
            (method.starts_with("Committed"), method.strip_prefix("Committed").or(method.strip_prefix("Candidate")));
        let Some(&(asked, op, ty)) = HIT_QUERIES.iter().find(|row| Some(row.0) == asked) else {
            return self.unknown_member(query.ty, name, &METHODS.map(|row| row.0));
        };
        self.require_count(asked, (0, 0), arguments.len())?;
        let which = self.uint(is_committed.into());
        let result = self.instruction(op, ty, &[pointer, which]);
        if asked.ends_with("3x4") { self.transpose(result) } else { Ok(result) }
    }

    /// The acceleration structure, some integers, and the four fields of a `RayDesc`.
    fn ray_operands(&mut self, structure: Term, integers: &[Term], ray: Term) -> Checked<Terms> {
        let ty = self.ty(Kind::AccelerationStructure);
        let mut operands = Terms::from_slice(&[self.convert(structure, ty)?]);
        for integer in integers {
            operands.push(self.convert(*integer, Ty::UINT)?);
        }
        let (_, Entity::Type(description, _)) = self.library_entity("RayDesc")? else { return Err(Reported) };
        let ray = self.convert(ray, description)?;
        operands.extend(self.split(ray)?);
        Ok(operands)
    }

    /// The variable through which stages pass a value of this type.
    pub(crate) fn stage_variable(&mut self, storage: StorageClass, ty: Ty) -> Checked<Term> {
        self.require_data(ty)?;
        let variable = match self.interfaces.passed.get(&(storage, ty)) {
            Some(known) => *known,
            None => self.new_variable(None, ty, Role::Global, storage),
        };
        self.interfaces.passed.insert((storage, ty), variable);
        Ok(self.read(variable, ty).writable())
    }

    /// Runs another shader, with `data` copied to it and back.
    fn invoke(&mut self, op: Op, operands: &[Term], storage: StorageClass, data: Term) -> Checked<Term> {
        let variable = self.stage_variable(storage, data.ty)?;
        let operands: Terms = operands.iter().copied().chain([self.address(variable)]).collect();
        let steps = [self.assign(variable, data)?, self.effect(op, Ty::VOID, &operands), self.assign(data, variable)?];
        Ok(Term { ty: Ty::VOID, ..self.in_order(&steps) })
    }
}

pub(super) fn transposed(front: &mut Front<'_>, built_in: BuiltIn) -> Checked<Term> {
    let matrix = front.built_in_input(built_in, TRANSFORM);
    front.transpose(matrix)
}

pub(super) fn trace_ray(front: &mut Front<'_>, arguments: &[Term]) -> Checked<Term> {
    let operands = front.ray_operands(arguments[0], &arguments[1..6], arguments[6])?;
    front.invoke(Op::TraceRayKHR, &operands, StorageClass::RayPayloadKHR, arguments[7])
}

pub(super) fn call_shader(front: &mut Front<'_>, arguments: &[Term]) -> Checked<Term> {
    let index = front.convert(arguments[0], Ty::UINT)?;
    front.invoke(Op::ExecuteCallableKHR, &[index], StorageClass::CallableDataKHR, arguments[1])
}

pub(super) fn report_hit(front: &mut Front<'_>, arguments: &[Term]) -> Checked<Term> {
    let operands = [front.convert(arguments[0], Ty::FLOAT)?, front.convert(arguments[1], Ty::UINT)?];
    let attributes = front.settle(arguments[2]);
    let variable = front.stage_variable(StorageClass::HitAttributeKHR, attributes.ty)?;
    let (store, report) =
        (front.assign(variable, attributes)?, front.effect(Op::ReportIntersectionKHR, Ty::BOOL, &operands));
    Ok(front.then(store, report))
}
