//! Every driver workaround, by the driver's id and version.
//!
//! A row turns optional features off, or turns a [`Quirks`] flag on. The code that draws tests those, never a driver.

use std::fmt;
use std::ops::Range;

use ash::vk::{self, DriverId};

use super::features::{Features, Quirks};

pub struct Workaround {
    drivers: &'static [DriverId],
    /// Of `driverVersion`, as that driver encodes it.
    versions: Range<u32>,
    pub without: Features,
    pub quirks: Quirks,
    reason: &'static str,
    source: &'static str,
}

const EVERY_VERSION: Range<u32> = 0..u32::MAX;

const WORKAROUNDS: &[Workaround] = &[
    Workaround {
        drivers: &[DriverId::AMD_PROPRIETARY, DriverId::AMD_OPEN_SOURCE, DriverId::MESA_RADV],
        versions: EVERY_VERSION,
        without: Features::DYNAMIC_STATE_3,
        quirks: Quirks::empty(),
        reason: "blend state is part of each pipeline, since a dynamic blend equation has given wrong colours",
        source: "yuzu, vulkan_device.cpp",
    },
    Workaround {
        drivers: &[DriverId::MESA_RADV],
        versions: 0..vk::make_api_version(0, 21, 2, 0),
        without: Features::DYNAMIC_STATE,
        quirks: Quirks::empty(),
        reason: "depth, stencil and culling are part of each pipeline, since their dynamic state is broken before Mesa 21.2",
        source: "yuzu, vulkan_device.cpp",
    },
    Workaround {
        drivers: &[DriverId::MOLTENVK],
        versions: EVERY_VERSION,
        without: Features::empty(),
        quirks: Quirks::DECLARE_FLOAT_CONTROLS,
        reason: "shaders declare SignedZeroInfNanPreserve, since fast math would drop their tests for infinity",
        source: "MoltenVK, MVKDevice::getMTLCompileOptions",
    },
    Workaround {
        drivers: &[DriverId::GOOGLE_SWIFTSHADER],
        versions: EVERY_VERSION,
        without: Features::empty(),
        quirks: Quirks::SPLIT_CUBE_RESOLVES,
        reason: "a cube's face is resolved in two regions, since a resolve of the whole face shears its rows",
        source: "SwiftShader, Blitter::fastResolve",
    },
];

/// The rows that apply to a driver.
pub fn of_driver(id: DriverId, version: u32) -> impl Iterator<Item = &'static Workaround> {
    WORKAROUNDS.iter().filter(move |row| row.drivers.contains(&id) && row.versions.contains(&version))
}

impl fmt::Display for Workaround {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} ({})", self.reason, self.source)
    }
}
