//! Timestamps. A list owns its queries, so none can be written twice or read too soon.

use std::time::Duration;

use ash::vk;

use super::Recorder;
use crate::device::Context;
use crate::{Error, Feature, Result};

const POOL_QUERIES: u32 = 64;

#[derive(Default)]
pub(super) struct Queries {
    pools: Vec<vk::QueryPool>,
    used: u32,
}

impl Queries {
    /// A pool and a query in it that has been reset.
    fn take(&mut self, context: &Context) -> Result<(vk::QueryPool, u32)> {
        let (pool, query) = ((self.used / POOL_QUERIES) as usize, self.used % POOL_QUERIES);
        if pool == self.pools.len() {
            let info =
                vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(POOL_QUERIES);
            // SAFETY: the pool is new when it is reset, and Vulkan 1.2 has resets from the host.
            unsafe {
                self.pools.push(context.raw.create_query_pool(&info, None).map_err(Error::vulkan)?);
                context.raw.reset_query_pool(self.pools[pool], 0, POOL_QUERIES);
            }
        }
        self.used += 1;
        Ok((self.pools[pool], query))
    }

    /// Each pool that is in use, with the number of its queries that are.
    fn in_use(&self) -> impl Iterator<Item = (vk::QueryPool, u32)> {
        let firsts = (0..self.used).step_by(POOL_QUERIES as usize);
        self.pools.iter().zip(firsts).map(|(&pool, first)| (pool, POOL_QUERIES.min(self.used - first)))
    }

    pub(super) fn reset(&mut self, context: &Context) {
        for (pool, count) in self.in_use() {
            // SAFETY: the GPU has finished with the recorder.
            unsafe { context.raw.reset_query_pool(pool, 0, count) };
        }
        self.used = 0;
    }

    pub(super) fn destroy(&mut self, context: &Context) {
        for pool in self.pools.drain(..) {
            // SAFETY: the recorder, whose buffer alone used the pool, is being dropped.
            unsafe { context.raw.destroy_query_pool(pool, None) };
        }
    }
}

impl Recorder {
    pub(super) fn timestamp(&mut self) -> Result<()> {
        self.context.adapter.require(Feature::Timestamps, "timestamp")?;
        let (pool, query) = self.queries.take(&self.context)?;
        self.end_rendering();
        // SAFETY: the queue has timestamps, and the query has been reset.
        unsafe { self.context.raw.cmd_write_timestamp2(self.raw, vk::PipelineStageFlags2::ALL_COMMANDS, pool, query) };
        Ok(())
    }

    pub(crate) fn has_timestamps(&self) -> bool {
        self.queries.used > 0
    }

    /// The times of the finished recorders' timestamps, since the first.
    pub(crate) fn read_timestamps(context: &Context, recorders: &[Box<Self>]) -> Result<Vec<Duration>> {
        let mut ticks: Vec<u64> = Vec::new();
        for (pool, count) in recorders.iter().flat_map(|recorder| recorder.queries.in_use()) {
            let (start, flags) = (ticks.len(), vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT);
            ticks.resize(start + count as usize, 0);
            // SAFETY: each of these queries has been written, and there is room for a result of each.
            unsafe { context.raw.get_query_pool_results(pool, 0, &mut ticks[start..], flags) }
                .map_err(Error::vulkan)?;
        }
        // The counter may be narrow, and wrap.
        let mask = u64::MAX >> (u64::BITS - context.adapter.0.timestamp_bits);
        let nanoseconds =
            |tick: u64| (tick.wrapping_sub(ticks[0]) & mask) as f64 * f64::from(context.limits().timestamp_period);
        Ok(ticks.iter().map(|&tick| Duration::from_nanos(nanoseconds(tick) as u64)).collect())
    }
}
