//! Writes `names.rs`: the types and constants that the rest of Scoria spells SPIR-V with.

use std::collections::BTreeSet;
use std::fmt::Write;

use anyhow::Result;

use super::model::{Entry, Grammar};

/// The extended sets that get a type: the type's name, and the set's.
const TYPED_SETS: [(&str, &str); 3] =
    [("GlslStd450", "GlslStd450"), ("DebugInfo", "ShaderDebugInfo"), ("ClspvReflection", "ClspvReflection")];

pub(super) fn write(grammar: &Grammar) -> Result<String> {
    let mut out = String::new();
    let classes: BTreeSet<_> = grammar.ops.iter().map(Entry::class_name).collect();
    plain_enum(&mut out, "The chapter of the specification that an opcode is in.", "Class", &classes)?;
    plain_enum(&mut out, "What an operand is.", "OperandKind", grammar.kinds.iter().map(|kind| &kind.name))?;
    plain_enum(&mut out, "An extended instruction set.", "ExtSet", grammar.sets.iter().map(|set| set.name))?;
    writeln!(out, "impl ExtSet {{\n    pub const ALL: [Self; {}] = [", grammar.sets.len())?;
    grammar.sets.iter().try_for_each(|set| writeln!(out, "        Self::{},", set.name))?;
    writeln!(out, "    ];\n}}\n")?;

    writeln!(out, "open_newtype! {{\n    /// An extension. Its number is ours, and changes with the grammar.")?;
    writeln!(out, "    Extension(u16) {{")?;
    grammar.extensions.iter().enumerate().try_for_each(|(index, name)| writeln!(out, "    {name} = {index},"))?;
    writeln!(out, "}}}}\n")?;

    constants(&mut out, "open_newtype! {\n    /// An opcode.\n    Op(u16)", "Op", &grammar.ops)?;
    for kind in grammar.kinds.iter().filter(|kind| !kind.prefixed && !kind.enumerants.is_empty()) {
        let expander = if kind.category == "BitEnum" { "bit_set" } else { "operand_kind" };
        constants(&mut out, &format!("{expander}! {{ {}", kind.name), &kind.name, &kind.enumerants)?;
    }
    for set in &grammar.sets {
        if let Some((name, _)) = TYPED_SETS.iter().find(|(_, typed)| *typed == set.name) {
            constants(&mut out, &format!("extended_instructions! {{ {name} in {}", set.name), name, &set.instructions)?;
        }
    }
    Ok(out.trim_end().to_owned() + "\n")
}

fn plain_enum(out: &mut String, doc: &str, name: &str, variants: impl IntoIterator<Item: AsRef<str>>) -> Result<()> {
    writeln!(
        out,
        "/// {doc}\n#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]\npub enum {name} {{"
    )?;
    variants.into_iter().try_for_each(|variant| writeln!(out, "    {},", variant.as_ref()))?;
    Ok(writeln!(out, "}}\n")?)
}

fn constants(out: &mut String, opening: &str, type_name: &str, entries: &[Entry]) -> Result<()> {
    writeln!(out, "{opening} {{")?;
    for entry in entries {
        for name in entry.names() {
            // `2D` is no identifier, so it becomes `Dim2D`.
            let prefix = if name.starts_with(|c: char| c.is_ascii_digit()) { type_name } else { "" };
            writeln!(out, "    {prefix}{name} = {},", entry.value)?;
        }
    }
    Ok(writeln!(out, "}}}}\n")?)
}
