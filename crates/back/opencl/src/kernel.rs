//! What becomes of global variables: the kernel's parameters, its first declarations, or constants.

use rustc_hash::FxHashSet;
use scoria_ir::eval::Scalar;
use scoria_ir::{Module, Type, TypeKind, Value};
use scoria_opt::lowering::origin;
use scoria_spirv::{BuiltIn, Decoration, Dim, Op, StorageClass};
use scoria_text::shading::{self, built_in, descriptor_of, has};
use scoria_text::{Error, Expr, Language, Result, VariableUse, held_type, image_type};

use crate::printer::Printer;
use crate::{Argument, ArgumentKind, images, unsupported};

/// A device need have room for no more parameters.
const MOST_ELEMENTS: u32 = 128;

#[derive(Clone, Copy)]
struct BufferFacts {
    /// Another variable has its descriptor, and one of them is written.
    is_aliased: bool,
    is_measured: bool,
}

pub(crate) fn workgroup_size(module: &Module) -> Result<[u32; 3]> {
    let Some(&[x, y, z]) = shading::workgroup_size(module) else {
        return Err(Error::new("the entry point has no workgroup size"));
    };
    let side = |side| shading::workgroup_axis(module, side).map(|(default, _)| default as u32);
    Ok([side(x)?, side(y)?, side(z)?])
}

impl Printer<'_> {
    /// Gives the lines that start the kernel. Its parameters are in order of set and binding, with push constants last.
    pub(crate) fn declare_globals(&mut self) -> Result<String> {
        let module = self.module;
        let used = |&global: &Value| Some((global, self.usage.variable(global)?.clone()));
        let mut variables: Vec<(Value, VariableUse)> = module.globals.iter().filter_map(used).collect();
        variables.sort_by_key(|&(variable, _)| descriptor_of(module, variable).unwrap_or((u32::MAX, 0)));
        let (mut text, measured) = (String::new(), measured_buffers(module));
        for aliases in variables.chunk_by(|a, b| descriptor_of(module, a.0) == descriptor_of(module, b.0)) {
            let is_aliased = aliases.len() > 1 && aliases.iter().any(|(_, usage)| usage.is_written);
            for (variable, usage) in aliases {
                let facts = BufferFacts { is_aliased, is_measured: measured.contains(variable) };
                let lines = self.declare_global(*variable, usage, facts);
                let lines = lines.map_err(|error| error.at(module, module[*variable].location))?;
                text.extend(lines.iter().flat_map(|line| ["    ", line, ";\n"]));
            }
        }
        Ok(text)
    }

    fn declare_global(&mut self, variable: Value, usage: &VariableUse, facts: BufferFacts) -> Result<Vec<String>> {
        let (module, ty) = (self.module, held_type(self.module, variable));
        let class = module.pointer_class(module[variable].ty).unwrap_or(StorageClass::Private);
        let line = match (class, module.initializer(variable)) {
            (StorageClass::Uniform | StorageClass::StorageBuffer, _) => {
                return self.declare_buffer(variable, usage, facts);
            }
            (StorageClass::UniformConstant, _) => return self.declare_handle(variable, usage).map(|()| Vec::new()),
            (StorageClass::PushConstant, _) => {
                let vectors = module.part_type(ty, 0).and_then(|words| module.part_count(words)).unwrap_or(1);
                let (ty, name) = (self.type_name(ty)?, self.name(variable));
                self.add_parameter(variable, &ty, name, ArgumentKind::PushConstants(16 * vectors), 0);
                return Ok(Vec::new());
            }
            (StorageClass::Private, Some(contents)) if !usage.is_written => {
                self.spaces.insert(variable, "constant");
                return self.declare_constant(variable, contents).map(|()| Vec::new());
            }
            (StorageClass::Private, Some(initial)) => {
                format!("{} = {}", self.declaration(variable)?, self.operand(initial)?)
            }
            (StorageClass::Private, None) => self.declaration(variable)?,
            (StorageClass::Workgroup, _) if has(module.type_decorations(ty), Decoration::Block) => {
                return Err(unsupported("shared memory with an explicit layout"));
            }
            (StorageClass::Workgroup, _) => {
                let space = if usage.is_volatile { "volatile local" } else { "local" };
                self.spaces.insert(variable, space);
                format!("{space} {}", self.declaration(variable)?)
            }
            (StorageClass::Input, _) => format!("{} = {}", self.declaration(variable)?, self.built_in(variable, ty)?),
            _ => return Err(unsupported(format_args!("a variable of the storage class {class}"))),
        };
        Ok(vec![line])
    }

    fn add_parameter(&mut self, variable: Value, ty: &str, name: String, kind: ArgumentKind, element: u32) {
        let is_written = self.usage.has(variable, |it| it.is_written)
            && matches!(kind, ArgumentKind::Buffer | ArgumentKind::Image { .. });
        let (declaration, descriptor) = (format!("{ty} {name}"), descriptor_of(self.module, variable));
        self.parameters.push((declaration, Argument { name, kind, descriptor, element, is_written }));
    }

    fn declare_buffer(&mut self, variable: Value, usage: &VariableUse, facts: BufferFacts) -> Result<Vec<String>> {
        let module = self.module;
        let space = match (facts.is_aliased || self.is_volatile(variable, usage), usage.is_written) {
            (true, _) => "volatile global",
            (false, true) => "global",
            (false, false) => "const global",
        };
        self.spaces.insert(variable, space);
        // With `restrict`, a compiler would move accesses across the barriers that order other invocations' writes.
        let is_restricted = space == "const global" && module.decoration(variable, Decoration::Restrict).is_some();
        let unit = self.lanes_name(self.raised.units.get(&variable).copied().unwrap_or(Scalar::U8), 1)?;
        let (ty, name) =
            (format!("{space} {unit}*{}", if is_restricted { " restrict" } else { "" }), self.name(variable));
        let mut lines = Vec::from_iter(self.add_parameters(variable, &ty, &name, ArgumentKind::Buffer)?);
        if facts.is_measured {
            let size = self.fresh_name(&format!("{name}_size"));
            lines.extend(self.add_parameters(variable, "uint", &size, ArgumentKind::BufferSize)?);
            self.companions.insert(variable, Expr::atom(size));
        }
        Ok(lines)
    }

    /// Whether its contents can change behind the compiler's back, by its own declaration or use.
    fn is_volatile(&self, variable: Value, usage: &VariableUse) -> bool {
        let module = self.module;
        let members = module.struct_data(module.strip_arrays(held_type(module, variable))).map(|block| &block.members);
        let lists = members.into_iter().flatten().map(|member| &member.decorations[..]);
        let mut decorations = lists.chain([module.decorations(variable)]).flatten();
        usage.is_coherent
            || usage.is_volatile
            || decorations
                .any(|it| matches!(it.kind, Decoration::Coherent | Decoration::Volatile | Decoration::Aliased))
    }

    /// An array of buffers is a parameter for each, and this gives the declaration that collects them.
    fn add_parameters(&mut self, variable: Value, ty: &str, name: &str, kind: ArgumentKind) -> Result<Option<String>> {
        let (module, whole) = (self.module, held_type(self.module, variable));
        if module.struct_data(whole).is_some() {
            self.add_parameter(variable, ty, name.to_owned(), kind, 0);
            return Ok(None);
        }
        let is_flat = module.part_type(whole, 0) == Some(module.strip_arrays(whole));
        let count = module.part_count(whole).filter(|&count| is_flat && count <= MOST_ELEMENTS);
        let count =
            count.ok_or_else(|| unsupported("an array of buffers that is nested, unsized or longer than 128"))?;
        let names: Vec<String> = (0..count).map(|element| self.fresh_name(&format!("{name}_{element}"))).collect();
        for (element, name) in (0..).zip(&names) {
            self.add_parameter(variable, ty, name.clone(), kind, element);
        }
        Ok(Some(format!("{} {name}[] = {{ {} }}", ty.trim_end_matches(" restrict"), names.join(", "))))
    }

    fn declare_handle(&mut self, variable: Value, usage: &VariableUse) -> Result<()> {
        let (module, ty, name) = (self.module, held_type(self.module, variable), self.name(variable));
        let image = match (module[ty], image_type(module, ty)) {
            (TypeKind::Array { .. } | TypeKind::RuntimeArray { .. }, _) => {
                return Err(unsupported("an array of images or samplers"));
            }
            (TypeKind::Other { op, .. }, _) => return Err(unsupported(op)),
            (_, Some(image)) => image,
            (_, None) => {
                self.add_parameter(variable, "sampler_t", name, ArgumentKind::Sampler, 0);
                return Ok(());
            }
        };
        let access = match (usage.is_read, usage.is_written) {
            (true, true) => "read_write",
            (false, true) => "write_only",
            (_, false) => "read_only",
        };
        self.needs_version_2 |= usage.is_read && usage.is_written;
        if usage.is_written && image.dim == Dim::Dim3D {
            self.require("cl_khr_3d_image_writes", "writing to 3D images");
        }
        let (channel, _) = images::channel(module, image)?;
        let kind = ArgumentKind::Image { dim: image.dim, is_arrayed: image.arrayed, channel };
        self.add_parameter(variable, &format!("{access} {}", images::shape(image)?.0), name.clone(), kind, 0);
        if image.dim == Dim::Buffer {
            // PoCL declares `get_image_width` for these, and aborts if it is called.
            let count = self.fresh_name(&format!("{name}_count"));
            self.companions.insert(variable, Expr::atom(&count));
            self.add_parameter(variable, "uint", count, ArgumentKind::TexelCount, 0);
        } else if matches!(module[ty], TypeKind::SampledImage(_)) {
            let sampler = self.fresh_name(&format!("{name}_sampler"));
            self.companions.insert(variable, Expr::atom(&sampler));
            self.add_parameter(variable, "sampler_t", sampler, ArgumentKind::Sampler, 0);
        }
        Ok(())
    }

    fn built_in(&mut self, variable: Value, ty: Type) -> Result<Expr> {
        let which = built_in(self.module.decorations(variable)).ok_or_else(|| unsupported("an input"))?;
        let for_each_axis = |function: &str| ["0", "1", "2"].map(|axis| Expr::call(function, &[Expr::atom(axis)]));
        let (function, is_mask) = match which {
            BuiltIn::GlobalInvocationId => return self.construct(ty, &for_each_axis("get_global_id")),
            BuiltIn::LocalInvocationId => return self.construct(ty, &for_each_axis("get_local_id")),
            BuiltIn::WorkgroupId => return self.construct(ty, &for_each_axis("get_group_id")),
            BuiltIn::NumWorkgroups => return self.construct(ty, &for_each_axis("get_num_groups")),
            BuiltIn::LocalInvocationIndex => return self.local_index(),
            BuiltIn::DeviceIndex => return self.zero(ty),
            BuiltIn::SubgroupSize => ("get_max_sub_group_size", false),
            BuiltIn::SubgroupLocalInvocationId => ("get_sub_group_local_id", false),
            BuiltIn::SubgroupId => ("get_sub_group_id", false),
            BuiltIn::NumSubgroups => ("get_num_sub_groups", false),
            BuiltIn::SubgroupEqMask => ("get_sub_group_eq_mask", true),
            BuiltIn::SubgroupGeMask => ("get_sub_group_ge_mask", true),
            BuiltIn::SubgroupGtMask => ("get_sub_group_gt_mask", true),
            BuiltIn::SubgroupLeMask => ("get_sub_group_le_mask", true),
            BuiltIn::SubgroupLtMask => ("get_sub_group_lt_mask", true),
            _ => return Err(unsupported(format_args!("the built-in {which}"))),
        };
        self.require_subgroups();
        if is_mask {
            self.require("cl_khr_subgroup_ballot", "subgroup operations");
        }
        Ok(Expr::call(function, &[]))
    }

    fn local_index(&self) -> Result<Expr> {
        let [width, height, depth] = workgroup_size(self.module)?;
        let mut text = "get_local_id(0)".to_owned();
        for (axis, side, stride) in [(1, height, width), (2, depth, width.saturating_mul(height))] {
            text.extend((side > 1).then(|| format!(" + {stride} * get_local_id({axis})")));
        }
        Ok(Expr::atom(text))
    }
}

/// The buffers whose lengths are asked for.
fn measured_buffers(module: &Module) -> FxHashSet<Value> {
    let mut buffers = FxHashSet::default();
    if let Some(body) = module[module.entry_points[0].function].body {
        module.walk_insts(body, &mut |inst| {
            buffers.extend(
                module.arg(inst, 0).filter(|_| module[inst].op == Op::ArrayLength).map(|it| origin(module, it)),
            );
        });
    }
    buffers
}
