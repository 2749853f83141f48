//! The driver's pipeline cache, kept on disk. It only saves time, so any trouble with the file just means starting cold.
//!
//! The file is a tag, a checksum and the driver's data. Drivers check that data is their own, but not that it is whole.

use std::hash::BuildHasher;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ash::vk;

use crate::log;
use crate::vulkan::core::{Context, Owned, Result};

const TAG: &[u8; 8] = b"fnavkPC1";
/// A cache that has grown past this starts again.
const MAX_BYTES: u64 = 256 << 20;

pub struct PipelineCache {
    pub handle: Owned<vk::PipelineCache>,
    path: Option<PathBuf>,
}

fn checksum(data: &[u8]) -> [u8; 8] {
    rustc_hash::FxBuildHasher.hash_one(data).to_le_bytes()
}

fn load(path: &Path, device: &vk::PhysicalDeviceProperties) -> Option<Vec<u8>> {
    let mut file = Vec::new();
    std::fs::File::open(path).ok()?.take(MAX_BYTES).read_to_end(&mut file).ok()?;
    let (sum, data) = file.strip_prefix(TAG)?.split_first_chunk::<8>()?;
    let owner = [&device.vendor_id.to_le_bytes()[..], &device.device_id.to_le_bytes(), &device.pipeline_cache_uuid];
    (*sum == checksum(data) && data.get(8..)?.starts_with(&owner.concat())).then(|| data.to_vec())
}

/// A reader sees the old file or the new one, never a part.
fn store(path: &Path, data: &[u8]) -> std::io::Result<()> {
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder)?;
    }
    let mut draft = path.as_os_str().to_owned();
    draft.push(format!(".{}.{:x}", std::process::id(), data.as_ptr().addr()));
    std::fs::write(&draft, [TAG, &checksum(data)[..], data].concat())
        .and_then(|()| std::fs::rename(&draft, path))
        .inspect_err(|_| drop(std::fs::remove_file(&draft)))
}

impl PipelineCache {
    pub fn open(context: &Arc<Context>, path: Option<PathBuf>) -> Result<Self> {
        let data = path.as_deref().and_then(|path| load(path, &context.adapter.properties)).unwrap_or_default();
        let info = vk::PipelineCacheCreateInfo::default().initial_data(&data);
        // SAFETY: the data is empty, or whole and from this device and driver.
        let handle = context.own(|device| unsafe { device.create_pipeline_cache(&info, None) })?;
        Ok(Self { handle, path })
    }

    pub fn save(&self) {
        let Some(path) = &self.path else { return };
        // SAFETY: a pipeline cache may be read while other threads use it.
        if let Ok(data) = unsafe { self.handle.context.device.get_pipeline_cache_data(*self.handle) }
            && let Err(why) = store(path, &data)
        {
            log::info!("the pipeline cache was not saved to {}: {why}", path.display());
        }
    }
}
