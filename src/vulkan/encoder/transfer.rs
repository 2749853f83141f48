//! Copies, resolves and mip chains. The device has checked every range against its resource.

use ash::vk::{self, ImageLayout as Layout};

use super::Encoder;
use crate::recorder::{BufferId, Clear, ImageId, Location, Pass, Spread, Targets, Transfer};
use crate::vulkan::barriers::Access;
use crate::vulkan::buffer::Buffer;
use crate::vulkan::conv;
use crate::vulkan::error::Result;
use crate::vulkan::memory::Place;
use crate::xna::Region;

/// At least one row of blocks of the widest texture.
const ZEROS_BYTES: u32 = 256 << 10;

impl Encoder<'_> {
    /// The images take one barrier together, and a run of writes from one page to one image is one command.
    pub(super) fn hoisted(&mut self, transfers: &[Transfer]) {
        for transfer in transfers {
            if let Transfer::WriteImage { to: image, .. } | Transfer::ZeroImage { image, .. } = *transfer
                && !self.is_depth(image)
            {
                self.backend.barriers.prepare_to_write(image, &mut self.backend.resources[image]);
            }
        }
        let ends = |transfer: &Transfer| match *transfer {
            Transfer::WriteImage { from, to, .. } => Some((from.buffer, to)),
            _ => None,
        };
        for run in transfers.chunk_by(|a, b| ends(a).is_some() && ends(a) == ends(b)) {
            match ends(&run[0]) {
                Some((page, image)) => self.write_image(page, image, run),
                None => self.transfer(&run[0]),
            }
        }
    }

    fn write_image(&mut self, page: BufferId, image: ImageId, writes: &[Transfer]) {
        let page = self.backend.resources[page].handle;
        for write in writes {
            let Transfer::WriteImage { from, region, .. } = *write else { continue };
            self.backend.barriers.write(image, &mut self.backend.resources[image], region);
            if self.backend.barriers.is_pending() {
                self.copy_to_image(page, image);
                self.flush_barriers();
            }
            self.backend.copies.push(conv::buffer_image_copy(from.offset, region));
        }
        self.copy_to_image(page, image);
    }

    pub(super) fn transfer(&mut self, transfer: &Transfer) {
        match *transfer {
            Transfer::ZeroBuffer(buffer) => self.zero_buffer(buffer),
            Transfer::WriteBuffer { from, to, spread } => self.write_buffer(from, to, spread),
            Transfer::ReadBuffer { from, to, bytes } => self.read_buffer(from, to, bytes),
            Transfer::ZeroImage { image, layer, level } => {
                if let Err(error) = self.zero_image(image, layer, level) {
                    self.context.progress.fail(error);
                }
            }
            Transfer::WriteImage { from, to, .. } => self.write_image(from.buffer, to, &[*transfer]),
            Transfer::ReadImage { from, to, region } => self.read_image(from, to, region),
            Transfer::CopyImage { from, to } => self.copy_image(from, to),
            Transfer::Resolve { from, to, layer } => self.resolve(from, to, layer),
            Transfer::BuildMips { image, layer } => self.build_mips(image, layer),
        }
    }

    fn declare(&mut self, image: ImageId, access: Access) {
        self.backend.barriers.access(image, &mut self.backend.resources[image], access);
    }

    fn declare_write(&mut self, image: ImageId, region: Region) {
        self.backend.barriers.write(image, &mut self.backend.resources[image], region);
        self.flush_barriers();
    }

    fn declare_buffer_write(&mut self, buffer: BufferId, bytes: std::ops::Range<u32>) {
        self.backend.barriers.write_buffer(&mut self.backend.resources[buffer].hazards, bytes);
        self.flush_barriers();
    }

    fn show_to_host(&mut self) {
        self.backend.barriers.show_to_host();
        self.flush_barriers();
    }

    fn zero_buffer(&mut self, buffer: BufferId) {
        self.declare_buffer_write(buffer, 0..u32::MAX);
        let handle = self.backend.resources[buffer].handle;
        // SAFETY: see the module `encoder`.
        unsafe { self.context.device.cmd_fill_buffer(self.commands, handle, 0, vk::WHOLE_SIZE, 0) };
    }

    fn copy_buffer(&self, from: BufferId, to: BufferId, copies: &[vk::BufferCopy]) {
        let [from, to] = [from, to].map(|buffer| self.backend.resources[buffer].handle);
        // SAFETY: see the module `encoder`.
        unsafe { self.context.device.cmd_copy_buffer(self.commands, from, to, copies) };
    }

    fn write_buffer(&mut self, from: Location, to: BufferId, spread: Spread) {
        self.declare_buffer_write(to, spread.offset..spread.end());
        let copy = |index: u32| vk::BufferCopy {
            src_offset: (from.offset + index * spread.element).into(),
            dst_offset: (spread.offset + index * spread.stride).into(),
            size: spread.element.into(),
        };
        match spread.count {
            1 => self.copy_buffer(from.buffer, to, &[copy(0)]),
            count => self.copy_buffer(from.buffer, to, &(0..count).map(copy).collect::<Vec<_>>()),
        }
    }

    fn read_buffer(&mut self, from: Location, to: BufferId, bytes: u32) {
        self.backend.barriers.read_buffers();
        self.flush_barriers();
        let copy = vk::BufferCopy { src_offset: from.offset.into(), dst_offset: 0, size: bytes.into() };
        self.copy_buffer(from.buffer, to, &[copy]);
        self.show_to_host();
    }

    /// Makes the copies that have been gathered, if any.
    fn copy_to_image(&mut self, from: vk::Buffer, to: ImageId) {
        let (image, copies) = (self.backend.resources[to].handle, &mut self.backend.copies);
        if !copies.is_empty() {
            // SAFETY: see the module `encoder`. Copies that overlap have a barrier between them, so are not gathered.
            unsafe {
                self.context.device.cmd_copy_buffer_to_image(
                    self.commands,
                    from,
                    image,
                    Layout::TRANSFER_DST_OPTIMAL,
                    copies,
                )
            };
            copies.clear();
        }
    }

    fn read_image(&mut self, from: ImageId, to: BufferId, region: Region) {
        self.declare(from, Access::Source);
        self.flush_barriers();
        let (image, buffer) = (self.backend.resources[from].handle, self.backend.resources[to].handle);
        let copy = conv::buffer_image_copy(0, region);
        // SAFETY: see the module `encoder`.
        unsafe {
            self.context.device.cmd_copy_image_to_buffer(
                self.commands,
                image,
                Layout::TRANSFER_SRC_OPTIMAL,
                buffer,
                &[copy],
            );
        }
        self.show_to_host();
    }

    fn is_depth(&self, id: ImageId) -> bool {
        conv::aspects(self.backend.resources[id].format) != vk::ImageAspectFlags::COLOR
    }

    fn zero_image(&mut self, id: ImageId, layer: u32, level: u32) -> Result {
        let whole = self.backend.resources[id].shape.whole_level(layer, level);
        if self.is_depth(id) {
            return self.zero_depth(id, whole);
        }
        self.declare_write(id, whole);
        let (device, image) = (&self.context.device, &self.backend.resources[id]);
        if image.surface_format.is_compressed() {
            return self.zero_compressed(id, whole);
        }
        let all = conv::whole_image(vk::ImageAspectFlags::COLOR);
        let range = [all.base_mip_level(level).level_count(1).base_array_layer(layer).layer_count(1)];
        let layout = Layout::TRANSFER_DST_OPTIMAL;
        // SAFETY: see the module `encoder`.
        unsafe { device.cmd_clear_color_image(self.commands, image.handle, layout, &Default::default(), &range) };
        Ok(())
    }

    /// Depth buffers start at the far plane. It takes a pass: their formats need not allow transfers, and with movable
    /// samples a change of layout would lose the contents.
    fn zero_depth(&mut self, id: ImageId, Region { size: [width, height, _], .. }: Region) -> Result {
        let targets = Targets { depth: Some(id), size: [width, height], ..Targets::default() };
        self.begin_pass(&Pass { targets, load: Clear { color: None, depth: Some(1.0), stencil: Some(0) } })?;
        self.in_pass = false;
        // SAFETY: see the module `encoder`.
        unsafe { self.context.device.cmd_end_render_pass(self.commands) };
        self.context.statistics.passes.add(1);
        Ok(())
    }

    /// Compressed images cannot be cleared, so zeros are copied in, a band at a time.
    fn zero_compressed(&mut self, id: ImageId, whole: Region) -> Result {
        let zeros = match &self.backend.zeros {
            Some(zeros) => *zeros.handle,
            None => {
                let zeros =
                    Buffer::new(self.context, ZEROS_BYTES as usize, vk::BufferUsageFlags::TRANSFER_SRC, Place::Host)?;
                // SAFETY: the buffer is new, so nothing else uses its mapping.
                unsafe { zeros.mapped(0, zeros.size).as_mut() }.fill(0);
                *self.backend.zeros.insert(zeros).handle
            }
        };
        let (format, [width, height, depth]) = (self.backend.resources[id].surface_format, whole.size);
        let band = ZEROS_BYTES / format.bytes_for([width, 1, 1]) as u32 * format.block_side();
        for z in 0..depth {
            for y in (0..height).step_by(band as usize) {
                self.backend.copies.push(conv::buffer_image_copy(
                    0,
                    Region { origin: [0, y, z], size: [width, band.min(height - y), 1], ..whole },
                ));
            }
        }
        self.copy_to_image(zeros, id);
        Ok(())
    }

    fn copy_image(&mut self, from: ImageId, to: ImageId) {
        self.declare(from, Access::Source);
        self.declare(to, Access::Destination);
        // The barrier above orders the whole copy, and the image is only sampled afterwards.
        self.flush_barriers();
        let shape = self.backend.resources[from].shape;
        let [from, to] = [from, to].map(|image| self.backend.resources[image].handle);
        let (source, destination) = (Layout::TRANSFER_SRC_OPTIMAL, Layout::TRANSFER_DST_OPTIMAL);
        for level in 0..shape.levels {
            let layers = conv::color_layer(0, level).layer_count(shape.kind.layers());
            let extent = conv::extent(shape.level_size(level));
            let region = vk::ImageCopy::default().src_subresource(layers).dst_subresource(layers).extent(extent);
            // SAFETY: the two images have one format and shape, and the barrier has put them in these layouts.
            unsafe { self.context.device.cmd_copy_image(self.commands, from, source, to, destination, &[region]) };
        }
    }

    fn resolve(&mut self, from: ImageId, to: ImageId, layer: u32) {
        let whole = self.backend.resources[to].shape.whole_level(layer, 0);
        self.declare(from, Access::Source);
        self.declare_write(to, whole);
        let [from, to] = [from, to].map(|image| self.backend.resources[image].handle);
        let layers = conv::color_layer(layer, 0);
        let region = vk::ImageResolve::default()
            .src_subresource(layers)
            .dst_subresource(layers)
            .extent(conv::extent(whole.size));
        let (source, destination) = (Layout::TRANSFER_SRC_OPTIMAL, Layout::TRANSFER_DST_OPTIMAL);
        // SAFETY: see the module `encoder`. A renderbuffer has its texture's format, size and layers.
        unsafe { self.context.device.cmd_resolve_image(self.commands, from, source, to, destination, &[region]) };
    }

    fn build_mips(&mut self, id: ImageId, layer: u32) {
        let image = &self.backend.resources[id];
        let (handle, shape, filter) = (image.handle, image.shape, conv::filter(image.can_filter));
        let corners = |level| [vk::Offset3D::default(), conv::offset(shape.level_size(level))];
        for level in 1..shape.levels {
            self.declare(id, Access::Mips);
            self.flush_barriers();
            let blit = vk::ImageBlit {
                src_subresource: conv::color_layer(layer, level - 1),
                src_offsets: corners(level - 1),
                dst_subresource: conv::color_layer(layer, level),
                dst_offsets: corners(level),
            };
            let layout = Access::Mips.layout();
            // SAFETY: see the module `encoder`. Targets have formats that can be blitted.
            unsafe {
                self.context.device.cmd_blit_image(self.commands, handle, layout, handle, layout, &[blit], filter)
            };
        }
    }
}
