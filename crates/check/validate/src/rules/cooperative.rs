//! Cooperative matrices.

use scoria_spirv::{
    Capability, CooperativeMatrixLayout, CooperativeMatrixOperands, CooperativeMatrixReduce, CooperativeMatrixUse,
    Decoration, ExecutionMode, Op, Scope, StorageClass,
};

use super::memory::{self, Direction};
use super::{availability, cooperative_vectors, functions, tensors, types};
use crate::fault::Check;
use crate::index::{Form, Node, Scalar};
use crate::want::{BOOL, FLOAT, I32, INT, NUMBER, U32, UINT};

/// Where a matrix type has these among its operands.
const SCOPE: usize = 1;
const ROWS: usize = 2;
const COLUMNS: usize = 3;
const USE: usize = 4;

/// One of the numbers in the type of `matrix`, unless it can be specialized.
fn parameter(matrix: Node<'_>, at: usize) -> Option<u64> {
    matrix.as_type().arg(at).constant()
}

fn use_of(matrix: Node<'_>) -> Option<CooperativeMatrixUse> {
    matrix.as_type().arg(USE).constant_u32().map(CooperativeMatrixUse)
}

/// Two numbers must be equal, if both are known.
pub(super) fn agree(inst: Node<'_>, a: Option<u64>, b: Option<u64>, what: &str) -> Check {
    if let (Some(a), Some(b)) = (a, b) {
        require!(inst, a == b, "{what} must agree, but are {a} and {b}");
    }
    Ok(())
}

pub(super) fn matrix_type(ty: Node<'_>) -> Check {
    let module = ty.module;
    types::data_type(ty, ty.arg(0))?;
    ty.wants(ty.arg(0), NUMBER)?;
    ty.args(1).try_for_each(|number| ty.wants_constant(number, INT))?;
    let needed: &[_] = match ty.shape().scalar {
        Scalar::BFloat16 => &[Capability::BFloat16CooperativeMatrixKHR],
        Scalar::Float8 => &[Capability::Float8CooperativeMatrixEXT],
        _ => &[],
    };
    availability::capabilities(ty, needed, &"a cooperative matrix of this component type")?;
    let Some(scope) = ty.arg(SCOPE).constant_u32().map(Scope).filter(|_| ty.op() == Op::TypeCooperativeMatrixKHR)
    else {
        return Ok(());
    };
    vulkan!(
        ty,
        matches!(scope, Scope::Workgroup | Scope::Subgroup),
        "Scope-12243",
        "the scope must be Workgroup or Subgroup, not {scope}"
    );
    for entry in module.entry_points.iter().filter(|_| scope == Scope::Workgroup) {
        let has_size = entry.has_any_mode(module, &[ExecutionMode::LocalSize, ExecutionMode::LocalSizeId]);
        require!(ty, has_size, "a matrix of Workgroup scope needs each entry point to have LocalSize or LocalSizeId");
        if let Some(late) = entry
            .mode(module, ExecutionMode::LocalSizeId)
            .and_then(|mode| mode.args(2).find(|size| size.index() > ty.index()))
        {
            fail!(
                ty,
                "a matrix of Workgroup scope depends on the workgroup's size, so {late} must be defined before it"
            );
        }
    }
    Ok(())
}

/// `operand` must be a matrix of the result's scope, size and use.
pub(super) fn same_shape<'a>(inst: Node<'a>, operand: Node<'a>) -> Check {
    same_size(inst, operand, false)?;
    agree(inst, parameter(inst, USE), parameter(operand, USE), "the matrices' uses")
}

fn same_size<'a>(inst: Node<'a>, operand: Node<'a>, is_transposed: bool) -> Check {
    inst.result_is(NUMBER.cooperative_matrix())?;
    inst.wants_kind(operand, inst.ty().op())?;
    let (rows, columns) = if is_transposed { (COLUMNS, ROWS) } else { (ROWS, COLUMNS) };
    agree(inst, parameter(inst, SCOPE), parameter(operand, SCOPE), "the matrices' scopes")?;
    agree(inst, parameter(inst, ROWS), parameter(operand, rows), "the numbers of rows")?;
    agree(inst, parameter(inst, COLUMNS), parameter(operand, columns), "the numbers of columns")
}

/// An arithmetic instruction whose result is a cooperative matrix.
pub(super) fn arithmetic(inst: Node<'_>) -> Check {
    let class = match inst.op() {
        Op::FMul if inst.ty().op() == Op::TypeCooperativeMatrixNV => {
            fail!(inst, "OpFMul does not work on NV's cooperative matrices")
        }
        Op::FNegate | Op::FAdd | Op::FSub | Op::FMul | Op::FDiv => FLOAT,
        Op::SNegate | Op::IAdd | Op::ISub | Op::IMul | Op::SDiv => INT,
        Op::UDiv => UINT,
        Op::MatrixTimesScalar => {
            inst.result_is(INT.or(FLOAT).cooperative_matrix())?;
            inst.wants_type(inst.arg(0), inst.ty())?;
            return inst.wants_type(inst.arg(1), inst.component());
        }
        Op::CooperativeMatrixMulAddKHR => return multiply_add(inst, Op::TypeCooperativeMatrixKHR),
        op => fail!(inst, "{op} does not work on cooperative matrices"),
    };
    inst.result_is(class.cooperative_matrix())?;
    for operand in inst.args(0) {
        inst.wants(operand, class.cooperative_matrix())?;
        inst.wants_result_width(operand)?;
        same_shape(inst, operand)?;
    }
    Ok(())
}

/// A conversion may also change a matrix's use, and with that transpose it.
pub(super) fn conversion(inst: Node<'_>) -> Check {
    const ACCUMULATOR: CooperativeMatrixUse = CooperativeMatrixUse::MatrixAccumulatorKHR;
    let (module, input) = (inst.module, inst.arg(0));
    let is_transposed =
        inst.op() == Op::CooperativeMatrixTransposeNV || inst.has(Decoration::CooperativeMatrixTransposeEXT);
    same_size(inst, input, is_transposed)?;
    let (Some(to), Some(from)) = (use_of(inst), use_of(input)) else { return Ok(()) };
    let is_from_accumulator = from == ACCUMULATOR && to < ACCUMULATOR;
    let may_go_back = module.has(Capability::CooperativeMatrixConversionsEXT);
    let is_change_allowed = match is_from_accumulator {
        true => may_go_back || module.has(Capability::CooperativeMatrixConversionsNV),
        false => may_go_back && from != ACCUMULATOR && to == ACCUMULATOR,
    };
    let must_change = inst.op() == Op::CooperativeMatrixConvertUseEXT;
    require!(inst, is_change_allowed || (from == to && !must_change), "this cannot turn a {from} into a {to}");
    require!(
        inst,
        !is_transposed || is_from_accumulator,
        "only a conversion of an accumulator to another use can transpose"
    );
    Ok(())
}

pub(super) fn check(inst: Node<'_>) -> Check {
    let (khr, nv) = (Op::TypeCooperativeMatrixKHR, Op::TypeCooperativeMatrixNV);
    match inst.op() {
        Op::CooperativeMatrixLoadKHR | Op::CooperativeMatrixLoadNV | Op::CooperativeMatrixLoadTensorNV => {
            transfer(inst, inst.ty(), Direction::Read)
        }
        Op::CooperativeMatrixStoreKHR | Op::CooperativeMatrixStoreNV | Op::CooperativeMatrixStoreTensorNV => {
            transfer(inst, inst.arg(1), Direction::Write)
        }
        Op::CooperativeMatrixMulAddKHR => multiply_add(inst, khr),
        Op::CooperativeMatrixMulAddNV => multiply_add(inst, nv),
        op @ (Op::CooperativeMatrixLengthKHR | Op::CooperativeMatrixLengthNV) => {
            inst.result_is(U32)?;
            types::any_type(inst, inst.arg(0))?;
            inst.wants_kind(inst.arg(0), if op == Op::CooperativeMatrixLengthKHR { khr } else { nv })
        }
        Op::CooperativeMatrixConvertUseEXT | Op::CooperativeMatrixTransposeNV => {
            inst.wants_kind(inst.ty(), khr)?;
            conversion(inst)?;
            require!(inst, inst.arg(0).ty() != inst.ty(), "{} must change the matrix's type", inst.op());
            let is_same_width_integer =
                inst.shape().is_integer() && inst.arg(0).is(INT.bits(inst.shape().width).cooperative_matrix());
            if is_same_width_integer { Ok(()) } else { same_components(inst, inst.arg(0)) }
        }
        Op::CooperativeMatrixGetCoordinateEXT => {
            inst.result_is(I32.vector_of(2))?;
            inst.wants_kind(inst.arg(0), khr)?;
            inst.wants(inst.arg(1), I32)
        }
        Op::CooperativeMatrixReduceEXT => reduce(inst),
        Op::CooperativeMatrixPerElementOpEXT => per_element(inst),
        _ => cooperative_vectors::check(inst),
    }
}

fn same_components(inst: Node<'_>, matrix: Node<'_>) -> Check {
    require!(
        inst,
        matrix.component() == inst.component(),
        "the components of {matrix} must be of the type {}",
        inst.component()
    );
    Ok(())
}

/// The storage class of the pointer that a matrix or a vector is loaded from or stored to.
pub(super) fn buffer_class<'a>(inst: Node<'a>, pointer: Node<'a>) -> Check<StorageClass> {
    let class = memory::pointer_class(inst, pointer)?;
    let is_allowed =
        matches!(class, StorageClass::Workgroup | StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer);
    require!(
        inst,
        is_allowed,
        vuid = "Pointer-08973",
        "{pointer} must point into Workgroup, StorageBuffer or PhysicalStorageBuffer, not {class}"
    );
    Ok(class)
}

fn transfer<'a>(inst: Node<'a>, matrix: Node<'a>, direction: Direction) -> Check {
    let (op, pointer) = (inst.op(), inst.arg(0));
    let is_nv = matches!(op, Op::CooperativeMatrixLoadNV | Op::CooperativeMatrixStoreNV);
    inst.wants_kind(matrix, if is_nv { Op::TypeCooperativeMatrixNV } else { Op::TypeCooperativeMatrixKHR })?;
    let class = buffer_class(inst, pointer)?;
    if matches!(op, Op::CooperativeMatrixLoadTensorNV | Op::CooperativeMatrixStoreTensorNV) {
        inst.wants_type(inst.arg(1), matrix.as_type())?;
        memory::access(inst, 3, class, direction, matrix.component())?;
        return tensors::addressing(inst, 3 + memory::operand_words(inst, 3), matrix.component());
    }
    if pointer.pointee().exists() {
        inst.wants(pointer.pointee(), NUMBER.or_vector())?;
    }
    let at = 1 + usize::from(direction == Direction::Write);
    if is_nv {
        inst.wants(inst.arg(at), INT)?;
        inst.wants_constant(inst.arg(at + 1), BOOL)?;
    } else {
        inst.wants_constant(inst.arg(at), I32)?;
        let layout = inst.arg(at).constant_u32().map(CooperativeMatrixLayout);
        match (inst.optional_arg(at + 1), layout) {
            (Some(stride), _) => inst.wants(stride, INT)?,
            (None, Some(layout @ (CooperativeMatrixLayout::RowMajorKHR | CooperativeMatrixLayout::ColumnMajorKHR))) => {
                fail!(inst, "the layout {layout} needs a stride")
            }
            _ => {}
        }
    }
    optional_access(inst, at + 2, class, direction)
}

/// The alignment of a matrix or a vector follows from its type, so `Aligned` may be left out.
pub(super) fn optional_access(inst: Node<'_>, at: usize, class: StorageClass, direction: Direction) -> Check {
    if inst.len() > at { memory::access(inst, at, class, direction, inst.module.nothing()) } else { Ok(()) }
}

fn multiply_add(inst: Node<'_>, kind: Op) -> Check {
    let [a, b, c, result] = [inst.arg(0), inst.arg(1), inst.arg(2), inst.ty()];
    for matrix in [a, b, c, result] {
        inst.wants_kind(matrix, kind)?;
        agree(inst, parameter(matrix, SCOPE), parameter(result, SCOPE), "the matrices' scopes")?;
    }
    for other in [c, result] {
        agree(inst, parameter(a, ROWS), parameter(other, ROWS), "the rows of A, C and the result")?;
        agree(inst, parameter(b, COLUMNS), parameter(other, COLUMNS), "the columns of B, C and the result")?;
    }
    agree(inst, parameter(a, COLUMNS), parameter(b, ROWS), "the columns of A and the rows of B")?;
    use {CooperativeMatrixOperands as O, CooperativeMatrixUse as U};
    let roles = [
        (a, U::MatrixAKHR, O::MatrixASignedComponentsKHR),
        (b, U::MatrixBKHR, O::MatrixBSignedComponentsKHR),
        (c, U::MatrixAccumulatorKHR, O::MatrixCSignedComponentsKHR),
        (result, U::MatrixAccumulatorKHR, O::MatrixResultSignedComponentsKHR),
    ];
    for (matrix, wanted, signed) in roles {
        require!(inst, use_of(matrix).is_none_or(|found| found == wanted), "the use of {matrix} must be {wanted}");
        require!(
            inst,
            !O(inst.word(3)).contains(signed) || matrix.shape().is_integer(),
            "{signed} is for integers, which {matrix} does not have"
        );
    }
    Ok(())
}

fn reduce(inst: Node<'_>) -> Check {
    use CooperativeMatrixReduce as R;
    let (matrix, how, component) = (inst.arg(0), R(inst.word(1)), inst.component());
    for matrix in [inst.ty(), matrix] {
        inst.wants_kind(matrix, Op::TypeCooperativeMatrixKHR)?;
        require!(
            inst,
            use_of(matrix).is_none_or(|found| found == CooperativeMatrixUse::MatrixAccumulatorKHR),
            "{matrix} must be an accumulator"
        );
    }
    same_components(inst, matrix)?;
    agree(inst, parameter(inst, SCOPE), parameter(matrix, SCOPE), "the matrices' scopes")?;
    match how {
        R::Row => agree(inst, parameter(inst, ROWS), parameter(matrix, ROWS), "the numbers of rows")?,
        R::Column => agree(inst, parameter(inst, COLUMNS), parameter(matrix, COLUMNS), "the numbers of columns")?,
        R::CooperativeMatrixReduce2x2 => [ROWS, COLUMNS].into_iter().try_for_each(|at| {
            agree(
                inst,
                parameter(inst, at).map(|size| size.saturating_mul(2)),
                parameter(matrix, at),
                "twice the result's size and the matrix's",
            )
        })?,
        _ => require!(inst, how == R::Row | R::Column, "a reduction is by Row, Column, both, or 2x2"),
    }
    let signature = functions::signature(inst, inst.arg(2))?;
    require!(
        inst,
        signature.len() == 3 && signature.args(0).all(|ty| ty == component),
        "{} must make one {component} from two",
        inst.arg(2)
    );
    Ok(())
}

fn per_element(inst: Node<'_>) -> Check {
    let (function, component) = (inst.arg(1), inst.component());
    inst.wants_kind(inst.ty(), Op::TypeCooperativeMatrixKHR)?;
    inst.wants_type(inst.arg(0), inst.ty())?;
    let signature = functions::signature(inst, function)?;
    require!(
        inst,
        signature.len() == inst.len() + 2,
        "{function} must take a row, a column, an element and {} more",
        inst.len() - 2
    );
    signature.args(1).take(2).try_for_each(|coordinate| inst.wants(coordinate, I32))?;
    require!(
        inst,
        signature.arg(0) == component && signature.arg(3) == component,
        "{function} must take and return elements of the type {component}"
    );
    for (operand, ty) in inst.args(2).zip(signature.args(4)) {
        // Another matrix is passed element by element.
        let is_matrix = operand.shape().form == Form::CooperativeMatrix;
        inst.wants_type(operand, if is_matrix { inst.ty() } else { ty })?;
        require!(inst, !is_matrix || ty == component, "{function} must take the elements of {operand} as {component}");
    }
    Ok(())
}
