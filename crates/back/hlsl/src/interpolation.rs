//! Interpolating an input anew. HLSL's functions for that take the member of `main`'s parameter, and not a copy of it.

use scoria_ir::{Id, Module, Type, Value};
use scoria_opt::lowering::Chain;
use scoria_spirv::GlslStd450;
use scoria_text::{Expr, Result, held_type, shading};

use crate::printer::Printer;
use crate::unsupported;

/// Of HLSL's compilers, only glslang has `__VERSION__`.
const GLSLANG_ALIAS: &str = "// glslang has another name for this function.
#if __VERSION__
#define EvaluateAttributeCentroid EvaluateAttributeAtCentroid
#endif";

/// Where a part of an input comes from.
#[derive(Clone)]
pub(crate) enum Interpolant {
    Member(Expr),
    Flat,
}

pub(crate) fn function_of(module: &Module, inst: Value) -> Option<&'static str> {
    match module.glsl_inst(inst)? {
        GlslStd450::InterpolateAtCentroid => Some("EvaluateAttributeCentroid"),
        GlslStd450::InterpolateAtSample => Some("EvaluateAttributeAtSample"),
        GlslStd450::InterpolateAtOffset => Some("EvaluateAttributeSnapped"),
        _ => None,
    }
}

pub(crate) fn is_used(module: &Module) -> bool {
    (0..module.value_count()).any(|index| function_of(module, Value::from_index(index)).is_some())
}

/// A call, without its first argument.
struct Call {
    function: &'static str,
    position: Option<Expr>,
}

impl Printer<'_> {
    pub(crate) fn interpolate(&mut self, inst: Value, function: &'static str) -> Result<Expr> {
        let module = self.module;
        let chain = module.arg(inst, 2).map(|pointer| Chain::of(module, pointer)).filter(|_| self.is_in_main);
        let chain = chain.ok_or_else(|| unsupported("interpolating an input in a function that cannot be inlined"))?;
        let mut position = module.arg(inst, 3).map(|operand| self.value(operand)).transpose()?;
        match (module.glsl_inst(inst), &mut position) {
            // HLSL counts in sixteenths of a pixel, which is all the precision that Vulkan promises.
            (Some(GlslStd450::InterpolateAtOffset), Some(offset)) => {
                let sixteenths = Expr::call("floor", &[offset.binary("*", &Expr::atom("16.0f"))]);
                *offset = Expr::format(format_args!("int2(clamp({sixteenths}, -8.0f, 7.0f))"));
            }
            (_, None) if !std::mem::replace(&mut self.has_centroid_alias, true) => self.declarations.add(GLSLANG_ALIAS),
            _ => {}
        }
        let place = self.names.value(chain.root);
        self.interpolate_part(&Call { function, position }, place, None, held_type(module, chain.root), &chain.indices)
    }

    /// `place` is a part of the input's copy, and `source` is where that comes from, if one member holds all of it.
    fn interpolate_part(
        &mut self,
        call: &Call,
        place: Expr,
        source: Option<Interpolant>,
        ty: Type,
        path: &[Value],
    ) -> Result<Expr> {
        let (module, source) = (self.module, source.or_else(|| self.interpolants.get(place.as_str()).cloned()));
        let Some((&index, deeper)) = path.split_first().filter(|_| module.lanes(ty).is_none()) else {
            let whole = match source.ok_or_else(|| unsupported(format_args!("interpolating {place} anew")))? {
                Interpolant::Flat => place,
                Interpolant::Member(member) => {
                    Expr::call(call.function, &[&[member], call.position.as_slice()].concat())
                }
            };
            return shading::follow(self, whole, ty, path.iter().map(|&index| index.into()));
        };
        let part = |printer: &mut Self, index: u32| {
            let mut step = |whole: &Expr| shading::follow(printer, whole.clone(), ty, [index.into()].into_iter());
            let source = match &source {
                Some(Interpolant::Member(member)) => Some(Interpolant::Member(step(member)?)),
                other => other.clone(),
            };
            let place = step(&place)?;
            printer.interpolate_part(call, place, source, module.part_type(ty, index).unwrap_or(ty), deeper)
        };
        if let Some(index) = module.as_u32(index) {
            return part(self, index);
        }
        // Not every compiler takes an index that is chosen at run time, so each element is interpolated.
        let count = module.part_count(ty).ok_or_else(|| unsupported("an input whose length can be specialized"))?;
        let (chosen, first) = (Expr::call("int", &[self.value(index)?]), part(self, 0)?);
        (1..count).try_fold(first, |others, index| {
            Ok(chosen.binary("==", &Expr::atom(index.to_string())).conditional(&part(self, index)?, &others))
        })
    }
}
