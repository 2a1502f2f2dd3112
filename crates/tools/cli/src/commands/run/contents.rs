//! Data as the command line writes it: `@FILE`, or a list such as `f32:1,2.5,0*100,u32:7`.

use scoria_interface::Scalar;

use super::place::byte_size;
use crate::io;

/// The largest buffer that a list can make.
const MAX_BYTES: u64 = 1 << 30;

const TYPES: [(&str, Scalar); 11] = [
    ("i8", Scalar::I8),
    ("i16", Scalar::I16),
    ("i32", Scalar::I32),
    ("i64", Scalar::I64),
    ("u8", Scalar::U8),
    ("u16", Scalar::U16),
    ("u32", Scalar::U32),
    ("u64", Scalar::U64),
    ("f16", Scalar::F16),
    ("f32", Scalar::F32),
    ("f64", Scalar::F64),
];

/// Reads data. `memories` has the name and the address of each buffer that `&NAME` can give.
#[derive(Clone, Copy, Default)]
pub(super) struct Reader<'a> {
    pub(super) memories: &'a [(&'a str, u64)],
}

/// The type that a list starts with.
pub(super) fn leading_type(text: &str) -> Option<Scalar> {
    let (name, _) = text.split_once(':')?;
    TYPES.iter().find(|&&(known, _)| known == name.trim()).map(|&(_, scalar)| scalar)
}

/// Lengthens `buffer` with zeros, if it is shorter than `length`.
pub(super) fn grow(buffer: &mut Vec<u8>, length: u64) -> Result<(), String> {
    if length > MAX_BYTES {
        return Err(format!("a buffer of {length} bytes is larger than the limit of {} GiB", MAX_BYTES >> 30));
    }
    buffer.resize(buffer.len().max(length as usize), 0);
    Ok(())
}

fn store(buffer: &mut Vec<u8>, offset: u64, scalar: Scalar, bits: u64) -> Result<(), String> {
    let size = byte_size(scalar) as usize;
    grow(buffer, offset.saturating_add(size as u64))?;
    buffer[offset as usize..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
    Ok(())
}

/// Each value of a list, with how many times it is repeated.
pub(super) fn items(text: &str) -> impl Iterator<Item = Result<(&str, u32), String>> {
    text.split(',').map(str::trim).map(|item| match item.split_once('*') {
        Some((value, times)) => Ok((value, times.parse().map_err(|_| format!("`{times}` is not a count"))?)),
        None => Ok((item, 1)),
    })
}

impl Reader<'_> {
    /// A file's bytes; a list with types, packed; or a list without, in the `scalars` of the shader's own type.
    pub(super) fn bytes(self, text: &str, scalars: impl Iterator<Item = (u64, Scalar)>) -> Result<Vec<u8>, String> {
        if let Some(path) = text.strip_prefix('@') {
            return io::read(path);
        }
        let mut buffer = Vec::new();
        let Some(mut scalar) = leading_type(text) else {
            return self.fill(&mut buffer, text, scalars).map(|()| buffer);
        };
        for item in items(text) {
            let (value, times) = item?;
            scalar = leading_type(value).unwrap_or(scalar);
            let value = value.split_once(':').filter(|_| leading_type(value).is_some()).map_or(value, |(_, rest)| rest);
            let (bits, start, size) = (self.bits(value.trim(), scalar)?, buffer.len(), byte_size(scalar));
            grow(&mut buffer, start as u64 + size * u64::from(times))?;
            buffer[start..]
                .chunks_mut(size as usize)
                .for_each(|slot| slot.copy_from_slice(&bits.to_le_bytes()[..slot.len()]));
        }
        Ok(buffer)
    }

    /// Stores a list without types in `scalars`, one after another.
    pub(super) fn fill(
        self,
        buffer: &mut Vec<u8>,
        text: &str,
        mut scalars: impl Iterator<Item = (u64, Scalar)>,
    ) -> Result<(), String> {
        let mut stored = 0_u64;
        for item in items(text) {
            let (value, times) = item?;
            for _ in 0..times {
                let (offset, scalar) =
                    scalars.next().ok_or_else(|| format!("there is room for only {stored} values"))?;
                store(buffer, offset, scalar, self.bits(value, scalar)?)?;
                stored += 1;
            }
        }
        Ok(())
    }

    /// The bits of one value. Hexadecimal gives the bits themselves, whatever the type.
    pub(super) fn bits(self, value: &str, scalar: Scalar) -> Result<u64, String> {
        if let (Some(name), Scalar::U64) = (value.strip_prefix('&'), scalar) {
            let found = self.memories.iter().find(|&&(known, _)| known == name);
            return found.map(|&(_, address)| address).ok_or_else(|| format!("no --memory is named `{name}`"));
        }
        let bits = match (value, value.strip_prefix("0x")) {
            (_, Some(digits)) => u64::from_str_radix(digits, 16).ok().filter(|&bits| bits <= scalar.mask()),
            _ if scalar.is_float() => value.parse().ok().map(|number| scalar.encode(number)),
            ("true" | "false", _) => Some((value == "true").into()),
            _ if scalar.is_signed() => {
                let fits = |&number: &i64| scalar.sign_extend(scalar.truncate(number as u64)) == number;
                value.parse().ok().filter(fits).map(|number| scalar.truncate(number as u64))
            }
            _ => value.parse().ok().filter(|&number| number <= scalar.mask()),
        };
        let name = TYPES.iter().find(|&&(_, known)| known == scalar).map_or("number", |&(name, _)| name);
        bits.ok_or_else(|| format!("`{value}` is not a value of the type {name}"))
    }
}
