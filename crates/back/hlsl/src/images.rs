//! Image instructions, whose operands have been shaped for HLSL's methods.

use scoria_ir::{Flags, Value};
use scoria_opt::lowering::Chain;
use scoria_spirv::{Dim, Op};
use scoria_text::shading::{self, Shading};
use scoria_text::{Expr, ImageAccess, ImageAction, LANES, Result, Statement, sampler_of};

use crate::printer::Printer;
use crate::types::is_storage;
use crate::unsupported;

impl Printer<'_> {
    pub(crate) fn image_instruction(&mut self, inst: Value) -> Result<Statement> {
        let (module, op) = (self.module, self.module[inst].op);
        let handle = module.arg(inst, 0).ok_or_else(|| unsupported(op))?;
        if let Some(access) = ImageAccess::of(module, inst) {
            return self.texel_access(inst, handle, &access);
        }
        let mut args = self.values(&module.operands(inst)[1..])?;
        match op {
            Op::ImageQuerySizeLod => {
                let (result, count) = (self.names.value(inst), module.part_count(module[inst].ty));
                args.extend(count.map_or(vec![result.clone()], |count| {
                    LANES[..count as usize].iter().map(|it| result.member(it)).collect()
                }));
                Ok(Statement::Filled(vec![self.texture(handle)?.method("GetDimensions", &args).to_string()]))
            }
            Op::ImageQueryLod => {
                args.insert(0, self.sampler(handle)?);
                let texture = self.texture(handle)?;
                let levels = ["CalculateLevelOfDetail", "CalculateLevelOfDetailUnclamped"]
                    .map(|name| texture.method(name, &args));
                Ok(Statement::Value(Expr::call("float2", &levels)))
            }
            _ => Err(unsupported(op)),
        }
    }

    /// The pointer that a handle was loaded through.
    fn chain_of(&self, mut handle: Value) -> Chain {
        let (module, mut is_non_uniform) = (self.module, false);
        while module.pointee(module[handle].ty).is_none()
            && let Some(from) = module.arg(handle, 0)
        {
            is_non_uniform |= module[handle].flags.has(Flags::NON_UNIFORM);
            handle = from;
        }
        let chain = Chain::of(module, handle);
        Chain { is_non_uniform: chain.is_non_uniform || is_non_uniform, ..chain }
    }

    pub(crate) fn texture(&mut self, handle: Value) -> Result<Expr> {
        let chain = self.chain_of(handle);
        let root =
            self.names.known(chain.root).ok_or_else(|| unsupported("a texture that is not a global variable"))?;
        self.follow_chain(&chain, root)
    }

    fn sampler(&mut self, handle: Value) -> Result<Expr> {
        if let Some(separate) = sampler_of(self.module, handle) {
            return self.texture(separate);
        }
        let chain = self.chain_of(handle);
        let root = self
            .samplers
            .get(&chain.root)
            .cloned()
            .ok_or_else(|| unsupported("a sampler that is not a global variable"))?;
        self.follow_chain(&chain, root)
    }

    fn texel_access(&mut self, inst: Value, handle: Value, access: &ImageAccess) -> Result<Statement> {
        let (module, texture) = (self.module, self.texture(handle)?);
        if access.is_sparse {
            return Err(unsupported("a sparse image"));
        }
        let (method, mut args, positions) = match access.action {
            ImageAction::Sample => {
                self.sample_method(inst, access).and_then(|(name, it)| Ok((name, vec![self.sampler(handle)?], it)))?
            }
            ImageAction::Gather => {
                (self.gather_method(inst, access)?, vec![self.sampler(handle)?], [access.reference, None, None])
            }
            _ if is_storage(access.image) && access.level.is_some() => {
                return Err(unsupported("a level of a storage image"));
            }
            _ => ("Load", Vec::new(), [access.sample, access.texel, None]),
        };
        for position in [Some(1)].into_iter().chain(positions).chain([access.offset]).flatten() {
            args.extend(module.arg(inst, position).map(|operand| self.value(operand)).transpose()?);
        }
        if let Some(offsets) = access.offsets.and_then(|position| module.arg(inst, position)) {
            let array = self.value(offsets)?;
            let parts = module.operands(offsets).iter().filter_map(|part| part.value()).map(|part| self.value(part));
            let listed = parts.collect::<Result<Vec<Expr>>>()?;
            args.extend(if listed.len() == 4 {
                listed
            } else {
                (0..4).map(|it| array.index(&Expr::atom(it.to_string()))).collect()
            });
        }
        if let Some(least) = access.least_level.and_then(|position| module.arg(inst, position)) {
            args.extend((access.offset.is_none() && access.image.dim != Dim::Cube).then(|| Expr::atom("0")));
            args.push(self.value(least)?);
        }
        Ok(match (access.action, &args[..]) {
            (ImageAction::Write, [coordinate, texel]) => {
                Statement::Effects(vec![format!("{} = {texel}", texture.index(coordinate))])
            }
            (ImageAction::Read, [coordinate]) if is_storage(access.image) => {
                Statement::Value(texture.index(coordinate))
            }
            _ => Statement::Value(texture.method(method, &args)),
        })
    }

    /// The method, and the operands that come after the coordinate.
    fn sample_method(&self, inst: Value, access: &ImageAccess) -> Result<(&'static str, [Option<usize>; 3])> {
        let (module, reference) = (self.module, access.reference);
        let choices = [access.bias.or(access.level).or(access.gradients), access.gradients.map(|first| first + 1)];
        let is_zero =
            |&position: &usize| module.arg(inst, position).and_then(|operand| module.splat_bits(operand)) == Some(0);
        let (plain, comparing, what, model) = match choices {
            [None, _] => ("Sample", "SampleCmp", "", (5, 0)),
            _ if access.bias.is_some() => ("SampleBias", "SampleCmpBias", "a bias", (6, 8)),
            _ if reference.is_some() && choices.iter().flatten().all(is_zero) => {
                return Ok(("SampleCmpLevelZero", [reference, None, None]));
            }
            [_, None] => ("SampleLevel", "SampleCmpLevel", "a level other than 0", (6, 7)),
            _ => ("SampleGrad", "SampleCmpGrad", "gradients", (6, 8)),
        };
        if reference.is_some() {
            self.require(format_args!("a depth comparison with {what}"), model)?;
        }
        Ok((if reference.is_some() { comparing } else { plain }, [reference, choices[0], choices[1]]))
    }

    fn gather_method(&self, inst: Value, access: &ImageAccess) -> Result<&'static str> {
        if access.bias.or(access.level).is_some() {
            return Err(unsupported("a level or a bias for a gather"));
        }
        let Some(position) = access.component else {
            return Ok(if access.offsets.is_some() { "GatherCmpRed" } else { "GatherCmp" });
        };
        let component = self.module.arg(inst, position).and_then(|component| self.module.as_u32(component));
        let name = component
            .and_then(|it| ["GatherRed", "GatherGreen", "GatherBlue", "GatherAlpha"].get(it as usize).copied());
        name.ok_or_else(|| unsupported("a gather whose component can be specialized"))
    }

    /// The texel that an `ImageTexelPointer` names.
    pub(crate) fn texel(&mut self, pointer: Value) -> Result<Expr> {
        let module = self.module;
        let (Some(image), Some(coordinate)) = (module.arg(pointer, 0), module.arg(pointer, 1)) else {
            return Err(unsupported(Op::ImageTexelPointer));
        };
        let image = self.place(image, module[pointer].flags.has(Flags::NON_UNIFORM))?;
        Ok(image.index(&shading::value(self, coordinate)?))
    }
}
