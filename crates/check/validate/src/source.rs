//! Finding the source of a part of a module, from its debug information.

use scoria_spirv::{DebugInfo, ExtSet, Op};

use crate::Options;
use crate::index::{Module, Node};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLine {
    pub file: String,
    pub line: u32,
    /// 0 if unknown.
    pub column: u32,
}

impl SourceLine {
    /// Where a global variable is declared, or else where code first names it, if the module says.
    pub fn of_variable(words: &[u32], id: u32) -> Option<Self> {
        with_index(words, |module| {
            let declares =
                |node: &Node<'_>| debug_op(*node) == Some(DebugInfo::DebugGlobalVariable) && node.word(9) == id;
            if let Some(declaration) = module.globals().find(declares) {
                return Self::from_debug_info(declaration.arg(4), declaration.arg(5), declaration.arg(6));
            }
            let code = module.all().filter(|node| node.block_index() != 0);
            code.filter(|node| node.id_operands().any(|operand| operand.id() == id)).find_map(Self::of)
        })
    }

    /// The text of the line, if the module holds that of its file.
    pub fn text(&self, words: &[u32]) -> Option<String> {
        let text = with_index(words, |module| embedded_text(module, &self.file))?;
        let mut number = 0;
        for line in text.lines() {
            number += 1;
            let mut words = line.split_whitespace();
            match (words.next(), words.next().and_then(|word| word.parse::<u32>().ok())) {
                (Some("#line"), Some(next)) => number = next.saturating_sub(1),
                // What comes before a `#line 1` is the compiler's own.
                _ if number == self.line && !line.starts_with("// OpModuleProcessed") => return Some(line.to_owned()),
                _ => {}
            }
        }
        None
    }

    /// The line information that is in effect at an instruction: it lasts to the end of a block.
    pub(crate) fn of(at: Node<'_>) -> Option<Self> {
        for earlier in at.module.nodes(1..at.index()).rev() {
            match (earlier.op(), debug_op(earlier)) {
                (Op::Line, _) => {
                    return Some(Self {
                        file: earlier.arg(0).string(0),
                        line: earlier.word(1),
                        column: earlier.word(2),
                    });
                }
                (_, Some(DebugInfo::DebugLine)) => {
                    return Self::from_debug_info(earlier.arg(2), earlier.arg(3), earlier.arg(5));
                }
                (Op::NoLine | Op::FunctionEnd, _) | (_, Some(DebugInfo::DebugNoLine)) => break,
                _ if earlier.block_index() != at.block_index() => break,
                _ => {}
            }
        }
        None
    }

    fn from_debug_info(source: Node<'_>, line: Node<'_>, column: Node<'_>) -> Option<Self> {
        Some(Self { file: source.arg(2).string(0), line: line.constant_u32()?, column: column.constant_u32()? })
    }
}

/// What can be indexed of a module with a fault is still searched.
fn with_index<T>(words: &[u32], search: impl FnOnce(&Module<'_>) -> Option<T>) -> Option<T> {
    let options = Options::default();
    let mut module = Module::new(scoria_spirv::Module::new(words).ok()?, &options);
    _ = module.read();
    search(&module)
}

fn debug_op(node: Node<'_>) -> Option<DebugInfo> {
    node.extended().filter(|(set, _)| *set == ExtSet::ShaderDebugInfo).map(|(_, number)| DebugInfo(number))
}

fn embedded_text(module: &Module<'_>, file: &str) -> Option<String> {
    let start = |node: Node<'_>| match (node.op(), debug_op(node)) {
        (Op::Source, _) if node.len() > 3 && node.arg(2).string(0) == file => Some(node.string(3)),
        (_, Some(DebugInfo::DebugSource)) if node.len() > 3 && node.arg(2).string(0) == file => {
            Some(node.arg(3).string(0))
        }
        _ => None,
    };
    let continuation = |node: Node<'_>| match (node.op(), debug_op(node)) {
        (Op::SourceContinued, _) => Some(node.string(0)),
        (_, Some(DebugInfo::DebugSourceContinued)) => Some(node.arg(2).string(0)),
        _ => None,
    };
    let mut nodes = module.all();
    let mut text = nodes.find_map(start)?;
    text.extend(nodes.map_while(continuation));
    Some(text)
}
