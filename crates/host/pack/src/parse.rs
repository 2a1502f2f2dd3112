//! The layout of a pack's bytes, which the crate's documentation gives. Nothing in them is trusted.

use crate::{Error, Shader};

pub(crate) type Word = [u8; 4];

pub(crate) fn shaders(pack: &[u8]) -> Result<Vec<Shader<'_>>, Error> {
    let mut header = Reader(pack.strip_prefix(b"SCORPACK").ok_or(Error::NotAPack)?);
    match header.number() {
        Some(1) => version_1(pack, header).ok_or(Error::Damaged),
        Some(version @ 2..) => Err(Error::TooNew(version)),
        _ => Err(Error::Damaged),
    }
}

fn version_1<'a>(pack: &'a [u8], mut header: Reader<'a>) -> Option<Vec<Shader<'a>>> {
    let (checksum, offset, size) = (header.number()?, header.wide_number()?, header.wide_number()?);
    let mut directory = Reader(checked(pack, offset, size, checksum)?);
    let artefacts = Artefacts { pack, table: directory.table(16)?.as_chunks().0 };
    directory.list(|reader| {
        let (name, kinds) = (reader.text()?, reader.list(Reader::text)?);
        let switches = reader.list(|reader| Some((reader.text()?, reader.list(Reader::text)?)))?;
        let count_values = |product: u32, (_, values): &(_, Vec<_>)| product.checked_mul(values.len() as u32);
        switches.iter().try_fold(1, count_values).filter(|&product| product > 0)?;
        let rows = reader.table(size_of::<Word>() * (1 + kinds.len()))?.as_chunks().0;
        Some(Shader { name, kinds, switches, rows, artefacts })
    })
}

fn checked(pack: &[u8], offset: usize, size: usize, checksum: u32) -> Option<&[u8]> {
    pack.get(offset..)?.get(..size).filter(|bytes| crc32fast::hash(bytes) == checksum)
}

#[derive(Clone, Copy)]
pub(crate) struct Artefacts<'a> {
    pack: &'a [u8],
    table: &'a [[u8; 16]],
}

impl<'a> Artefacts<'a> {
    pub(crate) fn get(self, index: usize) -> Option<&'a [u8]> {
        let mut entry = Reader(self.table.get(index)?);
        checked(self.pack, entry.wide_number()?, entry.number()? as usize, entry.number()?)
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn number(&mut self) -> Option<u32> {
        self.0.split_off(..4)?.try_into().ok().map(u32::from_le_bytes)
    }

    fn wide_number(&mut self) -> Option<usize> {
        u64::from_le_bytes(self.0.split_off(..8)?.try_into().ok()?).try_into().ok()
    }

    /// A list whose items all have this size.
    fn table(&mut self, item_size: usize) -> Option<&'a [u8]> {
        let size = item_size.checked_mul(self.number()? as usize)?;
        self.0.split_off(..size)
    }

    fn text(&mut self) -> Option<&'a str> {
        str::from_utf8(self.table(1)?).ok()
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.number()?).map(|_| item(self)).collect()
    }
}
