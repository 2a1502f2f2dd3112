//! `vkCmdCopyBuffer`.

use super::{Buffer, Form, Rules, runs_overlap};
use crate::Finding;

/// A `VkBufferCopy`.
#[derive(Clone, Copy, Debug)]
pub struct BufferCopy {
    pub source_offset: u64,
    pub destination_offset: u64,
    pub size: u64,
}

pub fn check_buffer_copy(source: &Buffer, destination: &Buffer, regions: &[BufferCopy], form: Form) -> Vec<Finding> {
    let mut rules = Rules::new("CopyBuffer", "VkBufferCopy", form, regions.len());
    rules.usage((source.usage, "srcBuffer-00118"), (destination.usage, "dstBuffer-00120"));
    rules.each_region(regions, |rules, &BufferCopy { source_offset, destination_offset, size }| {
        rules.structure(size != 0, "size-01988", || "the size of the region is 0".into());
        let sides = [
            ("source", source.size, source_offset, "srcOffset-00113", "size-00115"),
            ("destination", destination.size, destination_offset, "dstOffset-00114", "size-00116"),
        ];
        for (role, total, offset, offset_rule, size_rule) in sides {
            let fault = || format!("{size} bytes at the offset {offset} do not fit the {role}, which has {total}");
            if rules.command(offset < total, offset_rule, fault) {
                rules.command(size <= total - offset, size_rule, fault);
            }
        }
    });
    if source.handle == destination.handle {
        rules.no_overlap(regions, "pRegions-00117", |reader, writer| {
            let read = (reader.source_offset.into(), reader.size.into());
            runs_overlap(read, (writer.destination_offset.into(), writer.size.into()))
        });
    }
    rules.findings
}
