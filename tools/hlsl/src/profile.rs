//! Shader profiles: what each can do, and how much.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Vertex,
    Pixel,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Profile {
    pub name: &'static str,
    pub stage: Stage,
    /// Major and minor. 2.x is 2.1.
    pub version: (u32, u32),
    pub temporaries: u32,
    pub constants: u32,
    pub slots: u32,
    /// Where texture instructions are counted apart from `slots`.
    pub texture_slots: Option<u32>,
}

const fn profile(
    name: &'static str,
    stage: Stage,
    version: (u32, u32),
    [temporaries, constants, slots]: [u32; 3],
) -> Profile {
    Profile { name, stage, version, temporaries, constants, slots, texture_slots: None }
}

/// Each stage's profiles, smallest first.
pub static PROFILES: [Profile; 8] = [
    profile("vs_1_1", Stage::Vertex, (1, 1), [12, 256, 128]),
    profile("vs_2_0", Stage::Vertex, (2, 0), [12, 256, 256]),
    profile("vs_2_a", Stage::Vertex, (2, 1), [13, 256, 256]),
    profile("vs_3_0", Stage::Vertex, (3, 0), [32, 256, 32768]),
    Profile { texture_slots: Some(32), ..profile("ps_2_0", Stage::Pixel, (2, 0), [12, 32, 64]) },
    profile("ps_2_b", Stage::Pixel, (2, 1), [32, 32, 512]),
    profile("ps_2_a", Stage::Pixel, (2, 1), [22, 32, 512]),
    profile("ps_3_0", Stage::Pixel, (3, 0), [32, 224, 32768]),
];

impl Profile {
    pub fn find(name: &str) -> Option<&'static Self> {
        let name = name.to_ascii_lowercase();
        let (stage, model) = name.split_once('_')?;
        let model = match (stage, model) {
            ("vs", "1_0") => "1_1",
            ("ps", "1_0" | "1_1" | "1_2" | "1_3" | "1_4") => "2_0",
            (_, "2_x" | "2_sw") => "2_a",
            (_, "3_sw") => "3_0",
            // MonoGame's names for what Direct3D 9 hardware can do.
            (_, "4_0_level_9_1") => "2_0",
            (_, "4_0_level_9_3") => "3_0",
            (_, other) => other,
        };
        PROFILES.iter().find(|profile| profile.name == format!("{stage}_{model}"))
    }

    pub fn is_pixel(&self) -> bool {
        self.stage == Stage::Pixel
    }

    pub fn is_model_1(&self) -> bool {
        self.version.0 == 1
    }

    pub fn is_model_3(&self) -> bool {
        self.version.0 == 3
    }

    /// The others take only a few swizzles.
    pub fn has_any_swizzle(&self) -> bool {
        !matches!(self.name, "ps_2_0" | "ps_2_b")
    }

    pub fn has_saturate(&self) -> bool {
        self.is_pixel() || self.is_model_3()
    }

    pub fn has_derivatives(&self) -> bool {
        self.is_pixel() && self.has_any_swizzle()
    }

    /// Whether it has `if` and `break` on computed values.
    pub fn has_dynamic_flow(&self) -> bool {
        self.is_model_3() || self.name == "vs_2_a"
    }

    /// How deeply `rep` may nest.
    pub fn loop_depth(&self) -> u32 {
        if self.is_model_3() { 4 } else { (!self.is_pixel() && !self.is_model_1()).into() }
    }

    pub fn samplers(&self) -> u32 {
        if self.is_pixel() { 16 } else { 4 }
    }
}
