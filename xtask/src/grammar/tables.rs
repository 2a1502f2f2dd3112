//! Writes `tables.rs`: the grammar as arrays that refer to each other by offset.

use std::collections::HashMap;
use std::fmt::Write;

use anyhow::{Context, Result, bail, ensure};

use super::model::{Entry, Grammar, Operand};

const IMPORTS: &str = "\
use crate::Quantifier::{Many, One, Optional};
use crate::grammar::{Group, NEVER, Run, Tail, Text};
use crate::{Capability, Category, Class, Extension, Info, OpInfo, OperandKind, OperandSpec};
";

/// The rows of one array. Equal runs of rows are stored once.
#[derive(Default)]
struct Pool {
    rows: Vec<String>,
    runs: HashMap<Vec<String>, usize>,
}

impl Pool {
    fn run(&mut self, rows: Vec<String>) -> String {
        let len = rows.len();
        let start = *self.runs.entry(rows).or_insert_with_key(|rows| {
            self.rows.extend_from_slice(rows);
            self.rows.len() - len
        });
        format!("Run({start}, {len})")
    }
}

#[derive(Default)]
struct Pools {
    text: Vec<String>,
    text_len: usize,
    text_starts: HashMap<String, usize>,
    operands: Pool,
    capabilities: Pool,
    extensions: Pool,
    entries: Pool,
    names: Pool,
}

impl Pools {
    fn text(&mut self, name: &str) -> String {
        let start = *self.text_starts.entry(name.to_owned()).or_insert_with(|| {
            self.text.push(name.to_owned());
            self.text_len += name.len();
            self.text_len - name.len()
        });
        format!("{:#x}", start << 8 | name.len())
    }

    fn info(&mut self, entry: &Entry, operands: &[Operand]) -> Result<String> {
        let name = self.text(&entry.name);
        let operands = self.operands.run(operands.iter().map(operand_spec).collect::<Result<_>>()?);
        let capabilities =
            self.capabilities.run(entry.capabilities.iter().map(|c| format!("Capability::{c}")).collect());
        let extensions = self.extensions.run(entry.extensions.iter().map(|e| format!("Extension::{e}")).collect());
        let first = minor_version(entry.version.as_deref().unwrap_or("1.0"))?;
        let last = minor_version(entry.last_version.as_deref().unwrap_or("None"))?;
        Ok(format!("Info::new({name}, {}, [{operands}, {capabilities}, {extensions}], [{first}, {last}])", entry.value))
    }

    fn names(&mut self, entries: &[Entry]) -> String {
        let mut names: Vec<_> =
            entries.iter().flat_map(|entry| entry.names().map(|name| (name, entry.value))).collect();
        names.sort();
        let rows = names.into_iter().map(|(name, value)| format!("(Text({}), {value})", self.text(name))).collect();
        self.names.run(rows)
    }

    fn group(&mut self, name: &str, entries: &[Entry]) -> Result<String> {
        let rows =
            entries.iter().map(|entry| Ok(format!("/* {} */ {}", entry.name, self.info(entry, &entry.operands)?)));
        let rows = rows.collect::<Result<_>>()?;
        let (text, run, names) = (self.text(name), self.entries.run(rows), self.names(entries));
        Ok(format!("/* {name} */ Group {{ name: Text({text}), entries: {run}, names: {names} }}"))
    }

    fn op(&mut self, op: &Entry) -> Result<String> {
        let results = op.operands.iter().take_while(|operand| operand.kind.starts_with("IdResult")).count();
        let operands = &op.operands[results..];
        ensure!(!operands.iter().any(|operand| operand.kind.starts_with("IdResult")), "{}'s result is late", op.name);
        let ids = operands.iter().take_while(|it| it.kind.starts_with("Id") && it.quantifier.is_none()).count();
        let tail = match operands.get(ids).map(|next| (next.kind.as_str(), next.quantifier)) {
            None => "Nothing",
            Some(("IdRef", Some('*'))) => "Ids",
            Some(("LiteralInteger", Some('*'))) => "Integers",
            Some((_, Some(_))) => "Optional",
            Some((_, None)) => "Required",
        };
        let (info, class) = (self.info(op, operands)?, op.class_name());
        Ok(format!("/* {} */ OpInfo::new({info}, Class::{class}, {results}, {ids}, Tail::{tail})", op.name))
    }
}

fn operand_spec(operand: &Operand) -> Result<String> {
    let quantifier = match operand.quantifier {
        None => "One",
        Some('?') => "Optional",
        Some('*') => "Many",
        Some(other) => bail!("unknown quantifier {other}"),
    };
    Ok(format!("OperandSpec {{ kind: OperandKind::{}, quantifier: {quantifier} }}", operand.kind))
}

fn minor_version(version: &str) -> Result<&str> {
    if version == "None" { Ok("NEVER") } else { version.strip_prefix("1.").context("a version that is not 1.x") }
}

fn array(out: &mut String, name: &str, item_type: &str, rows: &[String], rows_a_line: usize) -> Result<()> {
    writeln!(out, "\npub(crate) static {name}: [{item_type}; {}] = [", rows.len())?;
    rows.chunks(rows_a_line).try_for_each(|line| writeln!(out, "    {},", line.join(", ")))?;
    Ok(writeln!(out, "];")?)
}

pub(super) fn write(grammar: &Grammar) -> Result<String> {
    let mut pools = Pools::default();
    let ops: Vec<_> = grammar.ops.iter().map(|op| pools.op(op)).collect::<Result<_>>()?;
    let op_names = pools.names(&grammar.ops);
    let mut op_index = vec![ops.len().to_string(); grammar.ops.last().map_or(0, |op| op.value as usize + 1)];
    for (index, op) in grammar.ops.iter().enumerate() {
        op_index[op.value as usize] = index.to_string();
    }
    let mut kinds = Vec::new();
    for kind in &grammar.kinds {
        kinds.push(format!("(Category::{}, {})", kind.category, pools.group(&kind.name, &kind.enumerants)?));
    }
    let sets = grammar.sets.iter().map(|set| pools.group(set.import_name, &set.instructions));
    let sets: Vec<_> = sets.collect::<Result<_>>()?;
    let extensions: Vec<_> = grammar.extensions.iter().map(|name| format!("Text({})", pools.text(name))).collect();

    let mut out = format!("{IMPORTS}\npub(crate) const OP_NAMES: Run = {op_names};\n");
    array(&mut out, "OPS", "OpInfo", &ops, 1)?;
    array(&mut out, "OP_INDEX", "u16", &op_index, 64)?;
    array(&mut out, "KINDS", "(Category, Group)", &kinds, 1)?;
    array(&mut out, "SETS", "Group", &sets, 1)?;
    array(&mut out, "ENTRIES", "Info", &pools.entries.rows, 1)?;
    array(&mut out, "OPERANDS", "OperandSpec", &pools.operands.rows, 4)?;
    array(&mut out, "CAPABILITIES", "Capability", &pools.capabilities.rows, 4)?;
    array(&mut out, "EXTENSION_LISTS", "Extension", &pools.extensions.rows, 4)?;
    array(&mut out, "EXTENSION_NAMES", "Text", &extensions, 12)?;
    array(&mut out, "NAMES", "(Text, u32)", &pools.names.rows, 12)?;
    writeln!(out, "\npub(crate) static TEXT: &str = \"\\")?;
    pools.text.chunks(10).try_for_each(|line| writeln!(out, "    {}\\", line.concat()))?;
    writeln!(out, "\";")?;
    Ok(out)
}
