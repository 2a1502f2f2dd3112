//! Ray tracing and ray queries.

use scoria_ir::{Operand, Value};
use scoria_opt::lowering::origin;
use scoria_spirv::Op;
use scoria_text::{Expr, Result, Statement, with_small_initial};

use crate::features::{Needs, RAY_QUERY, RAY_TRACING, vulkan};
use crate::printer::Printer;
use crate::unsupported;

pub(crate) const POSITION_FETCH: Needs = vulkan("GL_EXT_ray_tracing_position_fetch");

/// Whether the function for a ray query's instruction gives a signed integer, if it gives an integer.
pub(crate) fn gives_signed(op: Op) -> Option<bool> {
    match op {
        Op::RayQueryGetIntersectionInstanceCustomIndexKHR
        | Op::RayQueryGetIntersectionInstanceIdKHR
        | Op::RayQueryGetIntersectionGeometryIndexKHR
        | Op::RayQueryGetIntersectionPrimitiveIndexKHR => Some(true),
        Op::RayQueryGetIntersectionTypeKHR
        | Op::RayQueryGetRayFlagsKHR
        | Op::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR => Some(false),
        _ => None,
    }
}

impl Printer<'_> {
    /// None if the instruction has nothing to do with rays.
    pub(crate) fn ray_instruction(&mut self, inst: Value) -> Result<Option<Statement>> {
        let (module, op, operands) = (self.module, self.module[inst].op, self.module.operands(inst));
        let name = op.info().map_or("", |info| info.name()).trim_start_matches("Op");
        let Some(stem) = name.strip_suffix("KHR") else { return Ok(None) };
        let function = with_small_initial(stem) + "EXT";
        let args = match (op, operands) {
            (Op::ReportIntersectionKHR, _) => {
                self.require(&function, RAY_TRACING).and_then(|()| self.values(operands))?
            }
            (Op::TraceRayKHR | Op::ExecuteCallableKHR, [rest @ .., Operand::Value(payload)]) => {
                let location = self.payloads.get(&origin(module, *payload)).copied();
                let location = location.ok_or_else(|| unsupported("a payload that is not a variable"))?;
                self.values(rest)?.into_iter().chain([Expr::atom(location.to_string())]).collect()
            }
            (_, &[query, Operand::Value(choice)]) if stem.starts_with("RayQueryGet") => {
                let is_committed =
                    module.as_bool(choice).ok_or_else(|| unsupported("a ray query's choice that can change"))?;
                self.values(&[query])?.into_iter().chain([Expr::atom(is_committed.to_string())]).collect()
            }
            _ if stem.starts_with("RayQuery") => {
                self.require(&function, RAY_QUERY).and_then(|()| self.values(operands))?
            }
            _ => return Ok(None),
        };
        if op != Op::RayQueryGetIntersectionTriangleVertexPositionsKHR {
            return Ok(Some(Statement::Value(Expr::call(&function, &args))));
        }
        self.require(&function, POSITION_FETCH)?;
        let args: Vec<Expr> = args.into_iter().chain([self.names.value(inst)]).collect();
        Ok(Some(Statement::Filled(vec![Expr::call(&function, &args).to_string()])))
    }
}
