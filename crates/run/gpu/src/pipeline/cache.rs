//! Saving and loading the driver's compiled pipelines.

use std::hash::Hasher;
use std::sync::PoisonError;

use ash::vk;
use rustc_hash::FxHasher;

use crate::{Device, Error, Result};

impl Device {
    /// What the driver has compiled so far, to keep for [`Self::load_pipeline_cache`] in a later run.
    pub fn save_pipeline_cache(&self) -> Result<Vec<u8>> {
        let context = self.context();
        let cache = context.pipeline_cache.read().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the cache is live.
        let data = unsafe { context.raw.get_pipeline_cache_data(*cache) }.map_err(Error::vulkan)?;
        Ok([&self.seal(&data), &data[..]].concat())
    }

    /// Takes in a saved cache, so that the pipelines in it are made sooner. It returns false, and changes nothing, if
    /// the bytes are damaged or come from another device or driver.
    ///
    /// # Safety
    ///
    /// Nobody may have forged the bytes. They hold machine code that the driver trusts, and their checksum guards only
    /// against accidents.
    pub unsafe fn load_pipeline_cache(&self, bytes: &[u8]) -> Result<bool> {
        let Some((_, data)) = bytes.split_first_chunk().filter(|(seal, data)| **seal == self.seal(data)) else {
            return Ok(false);
        };
        let context = self.context();
        let cache = context.pipeline_cache.write().unwrap_or_else(PoisonError::into_inner);
        let info = vk::PipelineCacheCreateInfo::default().initial_data(data);
        // SAFETY: by the seal and the caller's promise, this driver made the data. The lock keeps the cache to us.
        unsafe {
            let loaded = context.raw.create_pipeline_cache(&info, None).map_err(Error::vulkan)?;
            let merged = context.raw.merge_pipeline_caches(*cache, &[loaded]);
            context.raw.destroy_pipeline_cache(loaded, None);
            merged.map(|()| true).map_err(Error::vulkan)
        }
    }

    /// A checksum of the data and of the driver that it is for.
    fn seal(&self, data: &[u8]) -> [u8; 8] {
        let properties = &self.adapter().0.properties;
        let mut hasher = FxHasher::default();
        hasher.write(&properties.pipeline_cache_uuid);
        for number in [properties.vendor_id, properties.device_id, properties.driver_version] {
            hasher.write_u32(number);
        }
        hasher.write(data);
        hasher.finish().to_le_bytes()
    }
}
