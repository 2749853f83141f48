//! `fnavk info`.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use FNA3D::abi::{FNA3D_PresentationParameters, FNAVK_Capabilities, FNAVK_DescribeDevices, FNAVK_GetCapabilities};
use FNA3D::xna::{Enumerated, SurfaceFormat};
use anyhow::Result;

use crate::library::BUILT_IN;
use crate::player::{Options, Player};

pub fn run() -> Result<()> {
    let mut devices = vec![0; 1 << 16];
    // SAFETY: the buffer has this capacity.
    unsafe { FNAVK_DescribeDevices(devices.as_mut_ptr(), devices.len()) };
    println!("fnavk {}\n\n{}", env!("CARGO_PKG_VERSION"), text(&devices).trim_end());

    let parameters = FNA3D_PresentationParameters { back_buffer_width: 1, back_buffer_height: 1, ..<_>::default() };
    let player = Player::new(&BUILT_IN.into(), parameters, Options { headless: true, ..Options::default() })?;
    let mut capabilities = MaybeUninit::<FNAVK_Capabilities>::zeroed();
    // SAFETY: the device is the built-in library's, and zero is a value of every field.
    let capabilities = unsafe {
        FNAVK_GetCapabilities(player.device(), capabilities.as_mut_ptr());
        capabilities.assume_init()
    };
    let FNAVK_Capabilities { api_version, max_texture_size, max_cube_size, max_volume_size, .. } = capabilities;
    let rows = [
        ("Device", text(&capabilities.device_name)),
        ("Vulkan in use", format!("{}.{}", api_version >> 22 & 0x7F, api_version >> 12 & 0x3FF)),
        ("Optional features", text(&capabilities.features)),
        ("Frames in flight", capabilities.frames_in_flight.to_string()),
        ("Largest texture", format!("{max_texture_size}, cube {max_cube_size}, volume {max_volume_size}")),
        ("Not for textures", missing(capabilities.texture_formats, |_| true)),
        ("Not for targets", missing(capabilities.target_formats, |format| !format.is_compressed())),
    ];
    println!();
    for (name, value) in rows {
        println!("{name:19}{}", if value.is_empty() { "none" } else { &value });
    }
    Ok(())
}

fn text(characters: &[c_char]) -> String {
    let bytes: &[u8] = bytemuck::cast_slice(characters);
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}

fn missing(mask: u32, expected: impl Fn(SurfaceFormat) -> bool) -> String {
    let formats = SurfaceFormat::ALL.iter().filter(|&&format| expected(format) && mask >> format as u32 & 1 == 0);
    formats.map(|format| format!("{format:?}")).collect::<Vec<_>>().join(" ")
}
