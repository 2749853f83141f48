//! What the host or the player chose, read once when a device is made. `docs/presentation.md` lists the options.

use std::path::PathBuf;

/// What the names of our two files add to [`Options::pipeline_cache`]. FNA3D's own file has that very name.
pub const CACHE_SUFFIX: &str = ".fnavk-cache";
pub const KEYS_SUFFIX: &str = ".fnavk-keys";
/// The key list that a game ships, beside the library.
pub const SHIPPED_KEYS: &str = "fnavk.keys";

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub pipeline_cache: Option<PathBuf>,
    pub shipped_keys: Option<PathBuf>,
    pub mailbox_vsync: bool,
    pub late_swap_tear: bool,
    pub scale_nearest: bool,
    pub low_power: bool,
    pub hdr: bool,
    pub forced_driver: Option<String>,
    /// Part of the name of the GPU to use.
    pub device: Option<String>,
    /// Passes over software devices. Only the fallback's trial sets this.
    pub hardware_only: bool,
    /// Names of optional features to leave unused.
    pub disabled: Vec<String>,
    pub frames_in_flight: usize,
    pub hud: bool,
    /// The first frame to capture, and how many.
    pub capture: Option<(u64, u64)>,
    pub capture_directory: Option<PathBuf>,
    /// The names of the keys for a capture, a screenshot and the HUD, if the keys are on.
    pub keys: Option<[String; 3]>,
}

/// Steam, overlays and desktops take F10 to F12, and games save and load with F5 and F9.
const DEFAULT_KEYS: [(&str, &str); 3] = [
    ("FNAVK_KEY_CAPTURE", "Ctrl+Shift+F6"),
    ("FNAVK_KEY_SCREENSHOT", "Ctrl+Shift+F7"),
    ("FNAVK_KEY_HUD", "Ctrl+Shift+F8"),
];

impl Options {
    pub fn read(lookup: impl Fn(&str) -> Option<String>) -> Self {
        let text = |name| lookup(name).filter(|value| !value.is_empty());
        // SDL's reading of a boolean hint.
        let flag =
            |name| text(name).is_some_and(|value| !value.starts_with('0') && !value.eq_ignore_ascii_case("false"));
        let disabled = text("FNAVK_DISABLE").unwrap_or_default();
        Self {
            pipeline_cache: match lookup("FNA3D_VULKAN_PIPELINE_CACHE_FILE_NAME") {
                Some(path) => (!path.is_empty()).then(|| path.into()),
                None => default_pipeline_cache(),
            },
            shipped_keys: crate::loaded::path_of(default_pipeline_cache as _).map(|it| it.with_file_name(SHIPPED_KEYS)),
            mailbox_vsync: flag("FNA3D_VULKAN_FORCE_MAILBOX_VSYNC"),
            late_swap_tear: flag("FNA3D_ENABLE_LATESWAPTEAR"),
            scale_nearest: flag("FNA3D_BACKBUFFER_SCALE_NEAREST"),
            low_power: flag("FNA3D_PREFER_LOW_POWER"),
            hdr: flag("FNA3D_ENABLE_HDR_COLORSPACE"),
            forced_driver: text("FNA3D_FORCE_DRIVER"),
            device: text("FNAVK_DEVICE"),
            hardware_only: false,
            disabled: disabled.split([',', ' ']).filter(|name| !name.is_empty()).map(str::to_owned).collect(),
            frames_in_flight: match text("FNAVK_FRAMES_IN_FLIGHT").as_deref() {
                Some("1") => 1,
                Some("2") | None => 2,
                Some(other) => {
                    crate::log::warn!("FNAVK_FRAMES_IN_FLIGHT is {other}, not 1 or 2; using 2");
                    2
                }
            },
            hud: flag("FNAVK_HUD"),
            capture: text("FNAVK_CAPTURE").and_then(|frames| frames_to_capture(&frames)),
            capture_directory: text("FNAVK_CAPTURE_DIR").map(PathBuf::from),
            keys: flag(if text("FNAVK_KEYS").is_some() { "FNAVK_KEYS" } else { "FNAVK_HUD" })
                .then(|| DEFAULT_KEYS.map(|(name, default)| text(name).unwrap_or_else(|| default.into()))),
        }
    }
}

fn frames_to_capture(text: &str) -> Option<(u64, u64)> {
    let (first, count) = text.split_once(':').unwrap_or((text, "1"));
    let frames = first.trim().parse().ok().zip(count.trim().parse().ok().filter(|&count| count > 0));
    if frames.is_none() {
        crate::log::warn!("FNAVK_CAPTURE is {text:?}, not FRAME or FRAME:COUNT, such as 300 or 300:2");
    }
    frames
}

/// One name for each game. The folder tells games apart, since under Mono or .NET the program is only the runtime.
fn default_pipeline_cache() -> Option<PathBuf> {
    use std::hash::BuildHasher;
    let game = rustc_hash::FxBuildHasher.hash_one((std::env::current_exe().ok(), std::env::current_dir().ok()));
    Some(dirs::cache_dir()?.join(format!("fnavk/{game:016x}")))
}
