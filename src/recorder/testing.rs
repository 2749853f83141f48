//! Makes recordings in few words, and describes the optimised nodes as text that a test can compare.

use std::ops::Range;

pub use super::*;
use crate::xna::*;

pub const TARGET: ImageId = ImageId(0);
pub const TEXTURE: ImageId = ImageId(1);
pub const OTHER: ImageId = ImageId(2);
pub const DEPTH: ImageId = ImageId(3);
const BUFFER: BufferId = BufferId(1);
const STAGED: Location = Location { buffer: BufferId(0), offset: 0 };

pub fn triangles(first: u32) -> Draw {
    Draw { primitive: PrimitiveType::TriangleList, indexed: false, first, count: 6, base_vertex: 0, instances: 1 }
}

/// A blended sprite that fills the target, and is visible and opaque in these of its four lines.
pub fn layer(visible: Range<i32>, opaque: Range<i32>) -> Sprite {
    let [whole, visible, opaque] = [0..4, visible, opaque].map(|lines| Rect::from_spans([0..4, lines]));
    let over = BlendEquation { destination: Blend::InverseSourceAlpha, ..BlendEquation::REPLACE };
    let blend = BlendState { color: over, alpha: over, ..BlendState::default() };
    Sprite {
        scissor: whole,
        blend,
        touched: whole,
        visible,
        covered: visible,
        opaque,
        drawn: whole,
        ..Sprite::default()
    }
}

/// A device's recordings, one after another. [`TARGET`] is bound at first.
pub struct Frames {
    pub recorder: Recorder,
    optimiser: Optimiser,
    disposed: Vec<ImageId>,
}

impl Frames {
    pub fn new(enabled: Optimisations) -> Self {
        let mut frames =
            Self { recorder: Recorder::new(enabled), optimiser: Optimiser::new(enabled), disposed: Vec::new() };
        frames.bind(TARGET);
        frames
    }

    fn bind_targets(&mut self, image: ImageId, depth: Option<ImageId>, side: u32) -> &mut Self {
        let colors = [Some(Attachment { image, layer: 0 }), None, None, None];
        self.recorder.set_targets(Targets { colors, depth, size: [side; 2] });
        self
    }

    pub fn bind(&mut self, image: ImageId) -> &mut Self {
        self.bind_targets(image, None, 4)
    }

    pub fn bind_with_depth(&mut self, side: u32) -> &mut Self {
        self.bind_targets(TARGET, Some(DEPTH), side)
    }

    pub fn set(&mut self, command: Command) -> &mut Self {
        self.recorder.set(command);
        self
    }

    fn transfer(&mut self, transfer: Transfer) -> &mut Self {
        self.recorder.transfer(transfer);
        self
    }

    pub fn create(&mut self, image: ImageId, levels: u32) -> &mut Self {
        let subresources = Subresources::all(&TextureShape { levels, ..TextureShape::flat(4, 4) });
        self.transfer(Transfer::ZeroImage { image, subresources, size: [4; 2] })
    }

    pub fn upload(&mut self, to: ImageId, level: u32, is_whole_level: bool) -> &mut Self {
        let region = TextureShape::flat(4, 4).whole_level(0, level);
        self.transfer(Transfer::WriteImage { from: STAGED, to, region, is_whole_level })
    }

    pub fn read(&mut self, from: ImageId) -> &mut Self {
        self.transfer(Transfer::ReadImage { from, to: STAGED, region: Default::default() })
    }

    pub fn write_buffer(&mut self, no_overwrite: bool) -> &mut Self {
        self.transfer(Transfer::WriteBuffer {
            from: STAGED,
            to: BUFFER,
            range: StridedRange::packed(0, 4),
            no_overwrite,
        })
    }

    pub fn clear(&mut self, aspects: Aspects, value: u8) -> &mut Self {
        self.recorder.clear(Clear { aspects, color: [value.into(); 4], depth: value.into(), stencil: value });
        self
    }

    pub fn test_depth(&mut self, test: bool) -> &mut Self {
        self.set(Command::DepthStencil(DepthState { test, ..Default::default() }, Default::default()))
    }

    /// Draws with shaders that read the slots of `samplers`.
    pub fn draw_with(&mut self, samplers: u32) -> &mut Self {
        self.set(Command::Program { program: Program::default(), samplers }).recorder.draw(triangles(0));
        self
    }

    pub fn draw(&mut self) -> &mut Self {
        self.draw_with(0)
    }

    pub fn sample(&mut self, image: ImageId) -> &mut Self {
        self.set(Command::Texture { slot: 0, image: Some(image), sampler: Sampler::default() }).draw_with(1)
    }

    pub fn draw_from_buffer(&mut self) -> &mut Self {
        self.set(Command::Indices { buffer: BUFFER, size: IndexSize::Sixteen }).draw()
    }

    pub fn sprite(&mut self, sprite: Sprite) -> &mut Self {
        self.set(Command::Blend(sprite.blend)).recorder.draw_sprite(sprite);
        self
    }

    pub fn present(&mut self, is_unscaled: bool) -> &mut Self {
        self.transfer(Transfer::Present { image: TARGET, is_unscaled })
    }

    pub fn dispose(&mut self, image: ImageId) -> &mut Self {
        self.disposed.push(image);
        self
    }

    /// Ends a recording of one pass, and describes its load and each of its draws.
    pub fn drawing(&mut self) -> Vec<String> {
        let recording = self.optimised();
        let pass = recording.passes().next().unwrap();
        let load = if pass.clear.aspects.contains(Aspects::COLOR) { "clear" } else { "no load" };
        assert!(pass.overwritten().contains(Aspects::COLOR));
        let (mut steps, mut lines, mut blending) = (vec![load.to_owned()], 0..4, "");
        let mut commands = Vec::new();
        for &command in &recording.commands[pass.commands.clone()] {
            match command {
                Command::Sprite(sprite) => recording.sprites[sprite as usize].for_each_command(|it| commands.push(it)),
                _ => commands.push(command),
            }
        }
        for command in commands {
            match command {
                Command::Scissor(area) => lines = area.y..area.y + area.h,
                Command::Blend(blend) => blending = if blend.is_enabled() { "" } else { " unblended" },
                Command::Draw(_) => steps.push(format!("lines {lines:?}{blending}")),
                _ => {}
            }
        }
        assert_eq!((lines, blending), (0..4, ""));
        steps
    }

    pub fn optimised(&mut self) -> Recording {
        let mut recording = Recording::default();
        self.recorder.finish(&mut recording);
        self.optimiser.run(&mut recording, std::mem::take(&mut self.disposed).into_iter());
        recording
    }

    /// Ends the recording, and describes each of its nodes.
    pub fn finish(&mut self) -> Vec<String> {
        let recording = self.optimised();
        let describe = |node: &Node| match *node {
            Node::Pass(ref pass) => describe_pass(&recording, pass),
            Node::Marker(_) => "marker".into(),
            Node::Transfer(Transfer::ZeroImage { image, subresources, .. }) => {
                format!("zero {} {:?}", image.0, Vec::from_iter(subresources.iter().map(|(_, level)| level)))
            }
            Node::Transfer(Transfer::WriteImage { to, .. }) => format!("write {}", to.0),
            Node::Transfer(Transfer::ReadImage { from, .. }) => format!("read {}", from.0),
            Node::Transfer(Transfer::WriteBuffer { no_overwrite, .. }) => {
                if no_overwrite { "append" } else { "overwrite" }.into()
            }
            Node::Transfer(Transfer::Blit { from, to }) => format!("blit {} to {}", from.0, to.0),
            Node::Transfer(Transfer::Present { image, .. }) => format!("present {}", image.0),
            Node::Transfer(other) => format!("{other:?}"),
        };
        recording.nodes.iter().map(describe).collect()
    }
}

fn describe_pass(recording: &Recording, pass: &Pass) -> String {
    let clears = recording.commands[pass.commands.clone()].iter().filter(|it| matches!(it, Command::Clear(_))).count();
    let mut reads = Vec::from_iter(recording.reads[pass.reads.clone()].iter().map(|image| image.0));
    reads.dedup();
    let discarded = Vec::from_iter((!pass.store).iter_names().map(|(name, _)| name));
    let parts = [
        (pass.clear.aspects.contains(Aspects::COLOR), format!("color {}", pass.clear.color[0])),
        (pass.clear.aspects.contains(Aspects::DEPTH), format!("depth {}", pass.clear.depth)),
        (pass.draws > 0, format!("{} draws", pass.draws)),
        (clears > 0, format!("{clears} clears")),
        (!reads.is_empty(), format!("reads {reads:?}")),
        (!discarded.is_empty(), format!("discards {}", discarded.join(" "))),
    ];
    let parts = Vec::from_iter(parts.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text));
    format!("pass {}: {}", pass.targets.colors[0].map_or("-".into(), |it| it.image.0.to_string()), parts.join(", "))
}
