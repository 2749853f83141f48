//! Renderbuffers, and what is being drawn to.
//!
//! Targets keep their contents until they are cleared, whatever the host says of preserving them.

use super::textures::create_image;
use super::{Device, Handle};
use crate::fault::{Result, refuse};
use crate::log;
use crate::recorder::{Attachment, ImageId, Targets, Transfer};
use crate::vulkan::Role;
use crate::xna::{DepthFormat, MAX_TARGETS, SurfaceFormat, TextureKind, TextureShape};

/// Disposed targets that `ResolveTarget` still knows, since older FNA resolves a target after disposing it.
const REMEMBERED_TARGETS: usize = 64;

#[derive(Clone, Copy, Debug, Default)]
pub struct TargetBinding {
    pub texture: Handle,
    /// Its samples, or null.
    pub renderbuffer: Handle,
    pub kind: TextureKind,
    pub layer: u32,
}

#[derive(Clone, Copy)]
pub struct Renderbuffer {
    /// `None` where it adds nothing: colour with one sample, or depth of no format.
    pub image: Option<ImageId>,
    /// `None` for depth.
    pub format: Option<SurfaceFormat>,
    pub depth: DepthFormat,
    pub shape: TextureShape,
    pub samples: u32,
    /// The texture that a colour buffer was made for.
    pub texture: Handle,
}

#[derive(Default)]
pub struct BoundTargets {
    /// Empty while the backbuffer is the target, or nothing is.
    colors: Vec<TargetBinding>,
    is_backbuffer: bool,
    /// The format of the colour target, if there is just one.
    single_format: Option<SurfaceFormat>,
    samples: u32,
    /// Images that were disposed while bound. They go on taking the draws until they are unbound.
    disposed_while_bound: Vec<(ImageId, u64)>,
    disposed: std::collections::VecDeque<Handle>,
}

impl BoundTargets {
    pub fn is_backbuffer(&self) -> bool {
        self.is_backbuffer
    }

    pub fn single_format(&self) -> Option<SurfaceFormat> {
        self.single_format
    }

    pub fn samples(&self) -> u32 {
        self.samples
    }

    /// Whether the last `SetRenderTargets` was refused.
    pub fn is_unbound(&self) -> bool {
        self.colors.is_empty() && !self.is_backbuffer
    }

    /// The first binding of the texture. Two faces of one cube can be bound together.
    pub fn binding_of(&self, texture: Handle) -> Option<TargetBinding> {
        self.colors.iter().find(|bound| bound.texture == texture).copied()
    }

    pub fn colors(&self) -> &[TargetBinding] {
        &self.colors
    }

    pub fn texture_disposed(&mut self, texture: Handle) {
        self.disposed.truncate(REMEMBERED_TARGETS - 1);
        self.disposed.push_front(texture);
    }
}

impl Device {
    pub(super) fn free_image(&mut self, image: ImageId, bytes: u64) {
        if self.recorder.targets().include(image) {
            self.targets.disposed_while_bound.push((image, bytes));
        } else {
            self.gpu.storage().free_image(image, bytes);
            self.submit_if_full();
        }
    }

    fn bind(&mut self, targets: Targets, colors: &[TargetBinding], single_format: Option<SurfaceFormat>, samples: u32) {
        (self.targets.single_format, self.targets.samples) = (single_format, samples);
        self.state.targets_changed(targets.size != self.recorder.targets().size);
        self.targets.is_backbuffer = colors.is_empty() && targets.colors[0].is_some();
        self.recorder.set_targets(targets);
        self.targets.colors.clear();
        self.targets.colors.extend_from_slice(colors);
        self.measure_new_target();
        self.start_looking_for_coverage();
        // Nothing disposed can be bound again, so these are all unbound now.
        for (image, bytes) in self.targets.disposed_while_bound.drain(..) {
            self.gpu.storage().free_image(image, bytes);
        }
        self.submit_between_passes();
    }

    pub(super) fn bind_backbuffer(&mut self) {
        let applied = self.backbuffer.applied;
        self.bind(self.backbuffer.targets(), &[], Some(applied.format), applied.samples);
    }

    /// Makes clears and draws go nowhere. FNA does not notice a refusal, and its work must not reach the last target.
    pub fn unbind_targets(&mut self) {
        self.bind(Targets::default(), &[], None, 1);
    }

    pub fn create_color_renderbuffer(
        &mut self,
        [width, height]: [u32; 2],
        format: SurfaceFormat,
        samples: u32,
        handle: Handle,
    ) -> Result<Handle> {
        let texture = self.textures.get(handle, "texture")?;
        let shape = TextureShape { levels: 1, ..texture.shape };
        if !texture.is_target || (texture.format, shape.size) != (format, [width, height, 1]) {
            refuse!("texture is not a render target of format {format:?} and size {width} by {height}");
        }
        let samples = self.gpu.capabilities().color(format).sample_counts.nearest(samples);
        let create = || self.create_image(shape, Role::Color(format, samples));
        let image = (samples > 1).then(create).transpose()?;
        Ok(self.renderbuffers.insert(Renderbuffer {
            image,
            format: Some(format),
            depth: DepthFormat::None,
            shape,
            samples,
            texture: handle,
        }))
    }

    pub fn create_depth_renderbuffer(
        &mut self,
        [width, height]: [u32; 2],
        format: DepthFormat,
        samples: u32,
    ) -> Result<Handle> {
        let (shape, capabilities) = (TextureShape::flat(width, height), self.gpu.capabilities());
        // Rounded as its colour buffer is, which is usually of this format.
        let counts = capabilities.depth(format).sample_counts & capabilities.color(SurfaceFormat::Color).sample_counts;
        let samples = counts.nearest(samples);
        let create = || self.create_image(shape, Role::Depth(format, samples));
        let image = (format != DepthFormat::None).then(create).transpose()?;
        Ok(self.renderbuffers.insert(Renderbuffer {
            image,
            format: None,
            depth: format,
            shape,
            samples,
            texture: Handle::NULL,
        }))
    }

    pub fn dispose_renderbuffer(&mut self, handle: Handle) -> Result {
        let Renderbuffer { image, format, depth, shape, samples, .. } =
            self.renderbuffers.remove(handle, "renderbuffer")?;
        if let Some(image) = image {
            self.recycle_image(image, shape, format.map_or(Role::Depth(depth, samples), |it| Role::Color(it, samples)));
        }
        Ok(())
    }

    /// The image that a binding's draws go to, its shape and its samples.
    fn color_attachment(&mut self, binding: &TargetBinding) -> Result<(ImageId, TextureShape, u32)> {
        let texture = self.textures.get(binding.texture, "a target's texture")?;
        if !texture.is_target || texture.shape.kind != binding.kind {
            refuse!("a target's texture is not a render target of kind {:?}", binding.kind);
        }
        if binding.renderbuffer == Handle::NULL {
            return Ok((texture.image, texture.shape, 1));
        }
        let buffer = self.renderbuffers.get(binding.renderbuffer, "a target's colorBuffer")?;
        if (buffer.format, buffer.shape) != (Some(texture.format), TextureShape { levels: 1, ..texture.shape }) {
            refuse!("a target's colorBuffer does not have the format and size of its texture");
        }
        Ok((buffer.image.unwrap_or(texture.image), texture.shape, buffer.samples))
    }

    /// At most [`MAX_TARGETS`]; none is the backbuffer.
    pub fn set_targets(&mut self, bindings: &[TargetBinding], depth: Handle) -> Result {
        if bindings.is_empty() {
            self.bind_backbuffer();
            return Ok(());
        }
        let mut targets = Targets { colors: [None; MAX_TARGETS], depth: None, size: [u32::MAX; 2] };
        let shrink =
            |size: &mut [u32; 2], shape: TextureShape| *size = [0, 1].map(|axis| size[axis].min(shape.size[axis]));
        let mut samples = None;
        for (index, binding) in bindings.iter().enumerate() {
            let (image, shape, count) = self.color_attachment(binding)?;
            let attachment = Some(Attachment { image, layer: binding.layer });
            if *samples.get_or_insert(count) != count || targets.colors.contains(&attachment) {
                refuse!("renderTargets has a target twice, or targets with different sample counts");
            }
            targets.colors[index] = attachment;
            shrink(&mut targets.size, shape);
        }
        if depth != Handle::NULL {
            match *self.renderbuffers.get(depth, "depthStencilBuffer")? {
                Renderbuffer { format: Some(_), .. } => refuse!("depthStencilBuffer is a colour buffer"),
                Renderbuffer { image: None, .. } => {}
                buffer if Some(buffer.samples) != samples => {
                    log::warn!("a depth buffer with another sample count than its targets is left unbound");
                }
                buffer => {
                    targets.depth = buffer.image;
                    shrink(&mut targets.size, buffer.shape);
                }
            }
        }
        for binding in bindings {
            self.textures.get(binding.texture, "a target's texture")?.unresolved |= 1 << binding.layer;
        }
        let format = self.textures.find(bindings[0].texture).filter(|_| bindings.len() == 1).map(|it| it.format);
        self.bind(targets, bindings, format, samples.unwrap_or(1));
        Ok(())
    }

    /// Returns an image with what a bound target holds now, for a draw that samples the target that it writes.
    #[cold]
    pub(super) fn snapshot_target(&mut self, binding: &TargetBinding) -> Result<ImageId> {
        let texture = self.textures.get(binding.texture, "a target's texture")?;
        let (image, layers) = (texture.image, texture.unresolved);
        // Draws to a multisampled target do not touch its texture, which can then hold the snapshot.
        if let Some(samples) = self.renderbuffers.find(binding.renderbuffer).and_then(|buffer| buffer.image) {
            for layer in (0..texture.shape.kind.layers()).filter(|layer| layers >> layer & 1 != 0) {
                self.recorder.transfer(Transfer::Resolve { from: samples, to: image, layer });
            }
            return Ok(image);
        }
        let snapshot = match texture.snapshot {
            Some(snapshot) => snapshot,
            None => {
                let role = Role::Texture(texture.format);
                let snapshot = create_image(&mut self.gpu, &mut self.recorder, texture.shape, role)?;
                *texture.snapshot.insert(snapshot)
            }
        };
        self.recorder.transfer(Transfer::CopyImage { from: image, to: snapshot });
        Ok(snapshot)
    }

    /// Takes every face that has been drawn to: FNA does not resolve when it moves from one face of a cube to the next.
    pub fn resolve_target(&mut self, binding: &TargetBinding) -> Result {
        if self.targets.disposed.contains(&binding.texture) {
            return Ok(());
        }
        let (samples, shape, _) = self.color_attachment(binding)?;
        let still_bound = self.targets.colors.iter().filter(|bound| bound.texture == binding.texture);
        let texture = self.textures.get(binding.texture, "texture")?;
        let (image, layers) = (texture.image, texture.unresolved | 1 << binding.layer);
        texture.unresolved = still_bound.fold(0, |layers, bound| layers | 1 << bound.layer);
        for layer in (0..shape.kind.layers()).filter(|layer| layers >> layer & 1 != 0) {
            if samples != image {
                self.forget_margins(binding.texture);
                self.recorder.transfer(Transfer::Resolve { from: samples, to: image, layer });
            }
            if shape.levels > 1 {
                self.recorder.transfer(Transfer::BuildMips { image, layer });
            }
        }
        self.submit_if_full();
        Ok(())
    }
}
