//! Limits on how types nest. SPIR-V has hardly any, but every stage walks types, and a walk must end soon and fit a stack.

/// How far a walk over a type goes. A pointer ends one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Nesting {
    pub depth: u32,
    /// Its parts at any depth. An array has one.
    parts: u32,
}

impl Nesting {
    const MOST_PARTS: u32 = 1 << 16;

    /// That of a type which is made of these.
    pub fn around(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().fold(Self { depth: 1, parts: 0 }, |whole, part| Self {
            depth: whole.depth.max(part.depth + 1),
            parts: whole.parts.saturating_add(part.parts).saturating_add(1),
        })
    }

    /// Says which limit the type is past, if any.
    pub fn check(self, most_depth: u32) -> Result<(), String> {
        if self.depth > most_depth {
            return Err(format!("this type is nested deeper than the limit of {most_depth}"));
        }
        if self.parts > Self::MOST_PARTS {
            return Err(format!("this type and its members have more members than the limit of {}", Self::MOST_PARTS));
        }
        Ok(())
    }
}

/// How deep the types of a module may nest. SPIR-V asks for 255 structs, and arrays may stand between them.
pub const MOST_TYPE_DEPTH: u32 = 512;
