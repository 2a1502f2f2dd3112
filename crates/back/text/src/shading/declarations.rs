//! The part of the output that comes before the functions.

use scoria_ir::{Module, Operand};

use super::workgroup_axis;
use crate::{Expr, Result};

/// Macros, structs, constants and variables, each after what it needs.
#[derive(Debug, Default)]
pub struct Declarations(String);

impl Declarations {
    /// One of several lines is set apart.
    pub fn add(&mut self, text: &str) {
        let gap = if text.contains('\n') { "\n" } else { "" };
        let before = if self.0.ends_with("\n\n") { "" } else { gap };
        self.0.extend([before, text, "\n", gap]);
    }

    /// Adds a constant that a host sets through a macro. Constants with one id may have different defaults.
    pub fn add_open_constant(&mut self, declaration: &str, id: u32, default: &Expr) {
        let name = macro_for(id);
        self.add(&format!("#ifdef {name}\n{declaration} = {name};\n#else\n{declaration} = {default};\n#endif"));
    }

    /// One axis of the workgroup size, as a literal or a macro. It must come after the open constants.
    pub fn workgroup_axis(&mut self, module: &Module, size: Operand) -> Result<String> {
        let (default, id) = workgroup_axis(module, size)?;
        let Some(name) = id.map(macro_for) else { return Ok(default.to_string()) };
        self.add(&format!("#ifndef {name}\n#define {name} {default}\n#endif"));
        Ok(name)
    }

    /// Adds them to `source`, after an empty line.
    pub fn append_to(&self, source: &mut String) {
        if !self.0.is_empty() {
            source.extend(["\n", self.0.trim(), "\n"]);
        }
    }
}

/// The macro through which a host sets a specialization constant where the API has none.
fn macro_for(id: u32) -> String {
    format!("SPIRV_CROSS_CONSTANT_ID_{id}")
}
