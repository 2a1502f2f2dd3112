//! Redeclarations of built-in variables and blocks, which give them sizes and qualifiers.

use scoria_lower::{Decorate, ExprId, Extent, Member, Role, Type, VariableId};
use scoria_spirv::{BuiltIn, Decoration, ExecutionMode as Mode, StorageClass as Class};

use super::tables::find_variable;
use super::variables::{BuiltInBlock, MICROMAP_SWITCH, find_block};
use crate::check::{Checker, Entity, Marks, Name, Qualifiers, Storage};
use crate::language::Extension::EXT_opacity_micromap_ray_query_mode;
use crate::language::{LayoutId, Sites, Stage, with};

/// Whether a shader may redeclare a built-in that is not in a block.
fn can_be_redeclared(built_in: BuiltIn) -> bool {
    use BuiltIn as B;
    matches!(
        built_in,
        B::Position
            | B::PointSize
            | B::ClipDistance
            | B::CullDistance
            | B::FragCoord
            | B::FragDepth
            | B::SampleMask
            | B::Layer
            | B::ViewportIndex
            | B::FragStencilRefEXT
            | B::PrimitiveShadingRateKHR
            | B::ShadingRateKHR
            | B::PrimitivePointIndicesEXT
            | B::PrimitiveLineIndicesEXT
            | B::PrimitiveTriangleIndicesEXT
            | B::PrimitiveIndicesNV
            | B::ViewportMaskNV
            | B::SecondaryViewportMaskNV
            | B::PrimitiveId
    )
}

/// The built-in whose redeclaration can give a mode.
fn owner(mode: Mode) -> BuiltIn {
    match mode {
        Mode::OriginUpperLeft | Mode::PixelCenterInteger => BuiltIn::FragCoord,
        Mode::DepthReplacing | Mode::DepthGreater | Mode::DepthLess | Mode::DepthUnchanged => BuiltIn::FragDepth,
        _ => BuiltIn::FragStencilRefEXT,
    }
}

impl Checker<'_> {
    /// Gives `gl_EnableOpacityMicromapEXT` a value or a `constant_id`, if that is what `name` is.
    pub(crate) fn redeclare_built_in_constant(
        &mut self,
        qualifiers: &Qualifiers,
        name: Name,
        value: Option<ExprId>,
    ) -> bool {
        if self.text(name.symbol) != MICROMAP_SWITCH {
            return false;
        }
        self.is_available(with(EXT_opacity_micromap_ray_query_mode), name);
        let id = qualifiers.value(LayoutId::ConstantId);
        let mut value = value.unwrap_or_else(|| self.program.constant(Type::BOOL, &[0], name.span));
        let is_constant = self.ty(value) == Type::BOOL && self.program.scalars(value).is_some();
        let rules = [
            (
                !is_constant || id.is_none() && !qualifiers.marks.has(Marks::CONST),
                "this built-in must stay a `const bool`",
            ),
            (self.built_ins.micromap_switch.is_some(), "a built-in can be redeclared only once, and before it is used"),
        ];
        if let (true, Some(id)) = (self.forbid(name.span, rules), id) {
            let constant = self.specialization(Some(name), id, value);
            value = self.program.read(constant, name.span);
        }
        self.built_ins.micromap_switch = Some(value);
        true
    }

    pub(crate) fn redeclare_built_in(&mut self, qualifiers: &Qualifiers, ty: Type, name: Name) {
        let rows = find_variable(self.text(name.symbol));
        let row =
            rows.iter().find(|row| row.needs.applies(&self.language)).filter(|row| can_be_redeclared(row.built_in));
        let Some(row) = row else {
            return self.reject(
                name.span,
                format!("{} cannot be declared: names that start with `gl_` are reserved", self.quoted(name)),
            );
        };
        let (storage, site) = if row.is_output { (Storage::Out, Sites::OUTPUT) } else { (Storage::In, Sites::INPUT) };
        self.check_site(qualifiers, site, Marks::INTERFACE | Marks::PRECISE, "this built-in");
        let array = self.program.types.as_array(ty);
        let has_type =
            array.map_or(ty, |(element, _)| element) == row.element && array.is_some() == row.length.is_some();
        let rules = [
            (!has_type || qualifiers.storage != storage, "a built-in must keep its type and its storage qualifier"),
            (qualifiers.has(LayoutId::Location), "a built-in has no location"),
        ];
        self.check_distance_limit(row.built_in, ty, name.span);
        let entity = self.scopes.find(name.symbol).or_else(|| self.built_in_variable(name));
        if !self.forbid(name.span, rules) {
            return;
        }
        let mut added: Vec<Decorate> =
            qualifiers.marks.only(Marks::INVARIANT | Marks::PER_PRIMITIVE).decorations().collect();
        added.extend(qualifiers.plain_decorations());
        match entity {
            Some(Entity::Variable(id)) => {
                self.redeclare_modes(qualifiers, row.built_in, id, name);
                self.program[id].decorations.extend(added);
                self.program[id].precise |= qualifiers.marks.has(Marks::PRECISE);
                if let Some((_, length)) = array.filter(|(_, length)| *length != Extent::Unsized) {
                    self.resize(id, length, name.span);
                    self.fit_arrayed(id);
                }
                self.note_capture(qualifiers, id);
            }
            Some(Entity::Member(block, index)) => {
                let Some(id) = self.program.types.as_struct(self.program[block].ty) else { return };
                let member = &mut self.program.types[id].members[index as usize];
                member.ty = ty;
                member.precise |= qualifiers.marks.has(Marks::PRECISE);
                added.retain(|decorate| !member.decorations.contains(decorate));
                member.decorations.extend(added);
            }
            _ => {}
        }
    }

    fn redeclare_modes(&mut self, qualifiers: &Qualifiers, built_in: BuiltIn, id: VariableId, name: Name) {
        for item in &qualifiers.layout {
            let LayoutId::Mode(mode) = item.id else { continue };
            let is_depth = built_in == BuiltIn::FragDepth;
            let differs = is_depth && self.built_ins.depth_layout.replace(mode).is_some_and(|earlier| earlier != mode);
            let rules = [
                (differs, "this contradicts an earlier layout"),
                (owner(mode) != built_in, "this layout qualifier does not apply to this built-in"),
                (
                    self.facts[id.index()].is_used && !self.modes.has_any(&[mode]),
                    "a built-in's layout must be declared before it is used",
                ),
            ];
            // `depth_any` says nothing. Writing the depth is what replaces it.
            if self.forbid(name.span, rules) && mode != Mode::DepthReplacing {
                self.set_mode(mode, None, item.name.span);
            }
        }
    }

    pub(crate) fn redeclare_built_in_member(&mut self, member: &mut Member, class: Class) {
        let types = &self.program.types;
        let Some(row) = find_variable(self.text(member.name)).first() else {
            return self
                .reject(member.span, format!("`{}` is not a member of this built-in block", self.text(member.name)));
        };
        let has_type =
            types.innermost(member.ty) == row.element && types.as_array(member.ty).is_some() == row.length.is_some();
        self.forbid(member.span, [(!has_type, "a built-in must keep its type")]);
        self.check_distance_limit(row.built_in, member.ty, member.span);
        member.decorations.push(Decorate::word(Decoration::BuiltIn, row.built_in.0));
        if class == Class::Input && self.language.stage == Stage::Fragment {
            self.error(member.span, "a fragment shader has no built-in block");
        }
    }

    /// A late redeclaration of `gl_in` can only take members away, so the block that is in use stays
    /// and the others lose their names.
    fn narrow_input_block(&mut self, instance: Option<Name>, redeclared: VariableId) {
        self.program[redeclared].role = Role::Global;
        let Some(Entity::Variable(used)) = instance.and_then(|name| self.scopes.find(name.symbol)) else { return };
        let types = &self.program.types;
        let [Some(used), Some(kept)] =
            [used, redeclared].map(|id| types.as_struct(types.innermost(self.program[id].ty)))
        else {
            return;
        };
        let kept: Vec<_> = types[kept].members.iter().map(|member| member.name).collect();
        let nameless = self.session.names.intern("");
        self.program.types[used]
            .members
            .iter_mut()
            .filter(|it| !kept.contains(&it.name))
            .for_each(|it| it.name = nameless);
    }

    pub(crate) fn redeclare_built_in_block(&mut self, name: Name, instance: Option<Name>, variable: VariableId) {
        let block = find_block(instance.map_or("", |instance| self.text(instance.symbol)));
        let is_same = |block: &BuiltInBlock| {
            block.name == self.text(name.symbol) && block.class == self.program[variable].storage
        };
        let Some(block) = block.filter(is_same) else {
            return self.reject(
                name.span,
                format!("no built-in block is named {} and has this instance name", self.quoted(name)),
            );
        };
        self.is_available(block.needs, name);
        let is_used = match instance {
            Some(instance) => self.scopes.find(instance.symbol).is_some(),
            None => std::mem::replace(&mut self.built_ins.has_output_block, true),
        };
        if is_used && block.class == Class::Input {
            return self.narrow_input_block(instance, variable);
        }
        self.forbid(name.span, [(is_used, "a built-in block can be redeclared only once, and before it is used")]);
        match instance {
            Some(instance) => self.scopes.bind_globally(instance, Entity::Variable(variable)),
            None => self.bind_members(variable),
        }
    }
}
