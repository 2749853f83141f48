//! The driver's pipeline cache, kept on disk. It only saves time, so any trouble with the file just means starting cold.
//!
//! Drivers check that data is their own, but not that it is whole.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use ash::vk;
use xxhash_rust::xxh3::xxh3_64;

use super::file::{self, Tag};
use crate::log::{self, lock};
use crate::vulkan::core::{Context, Owned, Result};

const TAG: &Tag = b"fnavkPC2";
/// A cache that has grown past this starts again.
const MAX_BYTES: u64 = 256 << 20;

pub struct PipelineCache {
    pub handle: Owned<vk::PipelineCache>,
    /// Whether an earlier run on this driver left it.
    pub is_warm: bool,
    path: Option<PathBuf>,
    /// The hash of what the file holds.
    saved: Mutex<u64>,
}

fn load(path: &Path, device: &vk::PhysicalDeviceProperties) -> Option<Vec<u8>> {
    file::remove_draft(path);
    let data = file::read(path, TAG, MAX_BYTES).ok()?;
    let owner = [&device.vendor_id.to_le_bytes()[..], &device.device_id.to_le_bytes(), &device.pipeline_cache_uuid];
    data.get(8..)?.starts_with(&owner.concat()).then_some(data)
}

impl PipelineCache {
    pub fn open(context: &Arc<Context>, path: Option<PathBuf>) -> Result<Self> {
        let data = path.as_deref().and_then(|path| load(path, &context.adapter.properties)).unwrap_or_default();
        let info = vk::PipelineCacheCreateInfo::default().initial_data(&data);
        // SAFETY: the data is empty, or whole and from this device and driver.
        let handle = context.own(|device| unsafe { device.create_pipeline_cache(&info, None) })?;
        Ok(Self { handle, is_warm: !data.is_empty(), path, saved: Mutex::new(xxh3_64(&data)) })
    }

    /// Writes the file, unless it already holds all that the driver has.
    pub fn save(&self) {
        let Some(path) = &self.path else { return };
        let mut saved = lock(&self.saved);
        // SAFETY: a pipeline cache may be read while other threads use it.
        let Ok(data) = (unsafe { self.handle.context.device.get_pipeline_cache_data(*self.handle) }) else { return };
        let hash = xxh3_64(&data);
        if hash != *saved {
            match file::write(path, TAG, &data) {
                Ok(()) => *saved = hash,
                Err(why) => log::info!("the pipeline cache was not saved to {}: {why}", path.display()),
            }
        }
    }
}
