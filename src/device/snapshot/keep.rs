//! Decides which contents a captured call depends on, and reads them into the snapshot.

use super::{Contents, Plane, Snapshot};
use crate::device::targets::Renderbuffer;
use crate::device::{BufferKind, Device, Handle, Presentation, TargetBinding};
use crate::fault::{Result, refuse};
use crate::recorder::{Aspects, Subresources};
use crate::vulkan::Readback;
use crate::xna::{DepthFormat, Rect, TextureKind, TextureShape};

/// Waits for a read. A capture that memory cannot hold fails, and the game goes on.
pub(super) fn fetch(readback: Option<Readback>) -> Result<Vec<u8>> {
    let (Some(readback), mut bytes) = (readback, Vec::new()) else { return Ok(Vec::new()) };
    if bytes.try_reserve_exact(readback.length()).is_err() {
        refuse!("there is not enough memory for it");
    }
    match readback.wait_under_lock() {
        [] => refuse!("the GPU does not answer"),
        read => bytes.extend_from_slice(read),
    }
    Ok(bytes)
}

impl Device {
    /// The snapshot is out of the device meanwhile, so it does not hear of the draws that read a surface.
    fn keep(&mut self, work: impl FnOnce(&mut Self, &mut Snapshot) -> Result) {
        let Some(mut snapshot) = self.snapshots.open.take() else { return };
        if snapshot.fault.is_none() {
            snapshot.fault = work(self, &mut snapshot).err();
        }
        self.snapshots.open = Some(snapshot);
        self.geometry.buffer_moved(BufferKind::Vertex);
    }

    /// Comes before a draw has recorded anything.
    #[cold]
    pub(in crate::device) fn keep_for_draw(&mut self) {
        let (settings, slots) = (self.state.settings(), self.programs.sampler_slots());
        for (_, &(texture, _)) in settings.samplers.iter().enumerate().filter(|(slot, _)| slots >> slot & 1 != 0) {
            self.keep_texture(texture);
        }
        for index in 0..self.geometry.streams().len() {
            self.keep_buffer(BufferKind::Vertex, self.geometry.streams()[index].binding.buffer);
        }
        for binding in self.targets.colors().to_vec() {
            match self.multisampled(&binding) {
                Some(samples) => self.keep_surface(samples, Aspects::COLOR),
                None => self.keep_texture(binding.texture),
            }
        }
        let mut tested = Aspects::empty();
        tested.set(Aspects::DEPTH, settings.depth.test);
        tested.set(Aspects::STENCIL, settings.stencil.test);
        if self.targets.is_backbuffer() {
            self.keep_surface(Handle::NULL, Aspects::COLOR | tested);
        } else if let Some(depth) = self.bound_depth_buffer() {
            self.keep_surface(depth, tested);
        }
    }

    /// The renderbuffer that takes a binding's draws, unless its texture does.
    fn multisampled(&self, binding: &TargetBinding) -> Option<Handle> {
        self.renderbuffers.find(binding.renderbuffer)?.image.map(|_| binding.renderbuffer)
    }

    /// Follows a clear of the bound targets.
    pub fn note_clear(&mut self, aspects: Aspects) {
        let size = self.recorder.targets().size;
        // A clear leaves other levels and faces, and what lies beyond the smallest of the targets.
        let covers = |shape: TextureShape| shape == TextureShape::flat(size[0], size[1]);
        self.keep(|device, snapshot| {
            let colors = device.targets.colors();
            let buffers = colors.iter().filter_map(|it| device.multisampled(it)).chain(device.bound_depth_buffer());
            let buffers = buffers.filter(|it| snapshot.renderbuffers.get(it).is_some_and(|it| covers(it.shape)));
            for handle in buffers.chain(device.targets.is_backbuffer().then_some(Handle::NULL)) {
                let Some(surface) = snapshot.surfaces.get_mut(&handle) else { continue };
                let all = [&mut surface.color, &mut surface.depth, &mut surface.stencil];
                for (aspect, contents) in [Aspects::COLOR, Aspects::DEPTH, Aspects::STENCIL].into_iter().zip(all) {
                    if aspects.contains(aspect) {
                        contents.replace();
                    }
                }
            }
            for binding in
                colors.iter().filter(|it| aspects.contains(Aspects::COLOR) && device.multisampled(it).is_none())
            {
                if let Some(texture) = snapshot.textures.get_mut(&binding.texture).filter(|it| covers(it.shape)) {
                    texture.levels.replace();
                }
            }
            Ok(())
        });
    }

    /// Follows a resolve, which reads the samples and writes the texture.
    pub fn note_resolve(&mut self, texture: Handle, renderbuffer: Handle) {
        let Some(samples) = self.multisampled(&TargetBinding { renderbuffer, ..TargetBinding::default() }) else {
            return;
        };
        self.keep_surface(samples, Aspects::COLOR);
        self.keep(|_, snapshot| {
            if let Some(texture) = snapshot.textures.get_mut(&texture).filter(|it| it.shape.kind == TextureKind::Flat) {
                texture.levels.replace();
            }
            Ok(())
        });
    }

    /// Follows a reset, which may have replaced the backbuffer.
    pub fn note_reset(&mut self) {
        self.keep(|device, snapshot| {
            let now = Presentation { interval: snapshot.presentation.interval, ..device.presentation() };
            if let Some(surface) = snapshot.surfaces.get_mut(&Handle::NULL).filter(|_| now != snapshot.presentation) {
                [&mut surface.color, &mut surface.depth, &mut surface.stencil].into_iter().for_each(Contents::replace);
            }
            Ok(())
        });
    }

    pub fn keep_texture(&mut self, handle: Handle) {
        self.keep(|device, snapshot| {
            let unread = snapshot.textures.get_mut(&handle).filter(|texture| texture.levels.is_unread());
            let Some(texture) = unread.filter(|_| device.textures.find(handle).is_some()) else { return Ok(()) };
            let read = |(layer, level)| {
                let region = texture.shape.whole_level(layer, level);
                Ok((region, fetch(device.read_texture(handle, texture.shape.kind, region, usize::MAX)?)?))
            };
            texture.levels = Contents::Read(Subresources::all(&texture.shape).iter().map(read).collect::<Result<_>>()?);
            Ok(())
        });
    }

    pub fn keep_buffer(&mut self, kind: BufferKind, handle: Handle) {
        self.keep(|device, snapshot| {
            let unread = snapshot.buffers[kind as usize].get_mut(&handle).filter(|buffer| buffer.bytes.is_unread());
            let Some((buffer, is_discarded)) = unread.zip(device.buffers.is_discarded(kind, handle)) else {
                return Ok(());
            };
            let whole = (buffer.size > 0).then(|| crate::recorder::StridedRange::packed(0, buffer.size));
            buffer.bytes = Contents::Read((fetch(device.read_buffer(kind, handle, whole)?)?, is_discarded));
            Ok(())
        });
    }

    /// The null handle is the backbuffer.
    pub fn keep_surface(&mut self, handle: Handle, aspects: Aspects) {
        self.keep(|device, snapshot| {
            let Some(surface) = snapshot.surfaces.get_mut(&handle) else { return Ok(()) };
            let [color, depth] = match device.renderbuffers.find(handle) {
                Some(&buffer) => [buffer; 2],
                None if handle == Handle::NULL => device.backbuffer.as_renderbuffers(),
                None => return Ok(()),
            };
            if aspects.contains(Aspects::COLOR) && surface.color.is_unread() {
                let mut planes = device.read_color(color)?;
                // The backbuffer's samples may have red and blue the other way round.
                if handle == Handle::NULL && color.format != Some(device.presentation().format) {
                    planes.iter_mut().flat_map(|plane| plane.texels.chunks_mut(4)).for_each(|texel| texel.swap(0, 2));
                }
                surface.color = Contents::Read(planes);
            }
            if aspects.contains(Aspects::DEPTH) && surface.depth.is_unread() && depth.image.is_some() {
                surface.depth = Contents::Read(device.read_depth(depth)?);
            }
            if aspects.contains(Aspects::STENCIL) && surface.stencil.is_unread() && depth.depth == DepthFormat::D24S8 {
                surface.stencil = Contents::Read(device.read_stencil(depth)?);
            }
            Ok(())
        });
    }

    fn read_color(&mut self, buffer: Renderbuffer) -> Result<Vec<Plane>> {
        if buffer.samples > 1 {
            return self.read_samples(buffer);
        }
        // Only the backbuffer has one sample and no texture.
        let readback = self.read_backbuffer(Rect::of_size(self.presentation().size))?;
        Ok(vec![Plane { layer: 0, sample_mask: -1, texels: fetch(Some(readback))? }])
    }
}
