//! Copies, resolves and mip chains. The device has checked every range against its resource.

use ash::vk::{self, ImageLayout as Layout};

use super::CommandList;
use crate::recorder::{Aspects, BufferId, Clear, ImageId, Location, Node, Pass, StridedRange, Targets, Transfer};
use crate::vulkan::core::{MemoryUsage, Quirks, Result, conv};
use crate::vulkan::objects::{Access, Buffer};
use crate::xna::{Region, TextureKind};

/// At least one row of blocks of the widest texture.
const ZEROS_BYTES: u32 = 256 << 10;

impl CommandList<'_> {
    /// Encodes one transfer, or a run of uploads. Their images take one barrier together, and neighbouring writes from
    /// one page to one image are one command.
    pub(super) fn transfers(&mut self, run: &[Node]) {
        for node in run {
            if let Node::Transfer(Transfer::WriteImage { to: image, .. } | Transfer::ZeroImage { image, .. }) = *node
                && !self.is_depth(image)
            {
                self.encoder.barriers.prepare_to_write(&mut self.encoder.resources[image]);
            }
        }
        let page_and_image = |node: &Node| {
            let Node::Transfer(Transfer::WriteImage { from, to, .. }) = *node else { return None };
            Some((from.buffer, to))
        };
        for group in run.chunk_by(|a, b| page_and_image(a).is_some() && page_and_image(a) == page_and_image(b)) {
            let Node::Transfer(first) = group[0] else { continue };
            match first {
                Transfer::WriteImage { from, to, .. } => self.write_image(from.buffer, to, group),
                Transfer::ZeroBuffer(buffer) => self.zero_buffer(buffer),
                Transfer::WriteBuffer { from, to, range, .. } => self.write_buffer(from, to, range),
                Transfer::ReadBuffer { from, to, bytes } => self.read_buffer(from, to, bytes),
                Transfer::ZeroImage { image, subresources, .. } => {
                    let zero = |(layer, level)| self.zero_image(image, layer, level);
                    if let Err(error) = subresources.iter().try_for_each(zero) {
                        self.context.progress.fail(error);
                    }
                }
                Transfer::ReadImage { from, to, region } => self.read_image(from, to, region),
                Transfer::CopyImage { from, to } => self.copy_image(from, to),
                Transfer::Resolve { from, to, layer } => self.resolve(from, to, layer),
                Transfer::BuildMips { image, layer } => self.build_mips(image, layer),
                Transfer::Blit { from, to } => self.blit(from, to),
                Transfer::ExternalRead(_) | Transfer::Present { .. } => {}
            }
        }
    }

    fn write_image(&mut self, page: BufferId, image: ImageId, writes: &[Node]) {
        let page = self.encoder.resources[page].handle;
        for write in writes {
            let Node::Transfer(Transfer::WriteImage { from, region, .. }) = *write else { continue };
            self.encoder.barriers.write(&mut self.encoder.resources[image], region);
            if self.encoder.barriers.is_pending() {
                self.copy_to_image(page, image);
                self.flush_barriers();
            }
            self.encoder.copies.push(conv::buffer_image_copy(from.offset, region));
        }
        self.copy_to_image(page, image);
    }

    fn declare(&mut self, image: ImageId, access: Access) {
        self.encoder.barriers.access(&mut self.encoder.resources[image], access);
    }

    fn declare_write(&mut self, image: ImageId, region: Region) {
        self.encoder.barriers.write(&mut self.encoder.resources[image], region);
        self.flush_barriers();
    }

    fn declare_buffer_write(&mut self, buffer: BufferId, bytes: std::ops::Range<u32>) {
        self.encoder.barriers.write_buffer(&mut self.encoder.resources[buffer].hazards, bytes);
        self.flush_barriers();
    }

    fn make_visible_to_host(&mut self) {
        self.encoder.barriers.make_visible_to_host();
        self.flush_barriers();
    }

    fn zero_buffer(&mut self, buffer: BufferId) {
        self.declare_buffer_write(buffer, 0..u32::MAX);
        let handle = self.encoder.resources[buffer].handle;
        // SAFETY: no pass is open, and the buffer has transfer usage and a size of whole words.
        unsafe { self.context.device.cmd_fill_buffer(self.commands, handle, 0, vk::WHOLE_SIZE, 0) };
    }

    fn copy_buffer(&self, from: BufferId, to: BufferId, copies: &[vk::BufferCopy]) {
        let [from, to] = [from, to].map(|buffer| self.encoder.resources[buffer].handle);
        // SAFETY: no pass is open, and each range has been checked against its buffer.
        unsafe { self.context.device.cmd_copy_buffer(self.commands, from, to, copies) };
    }

    fn write_buffer(&mut self, from: Location, to: BufferId, range: StridedRange) {
        self.declare_buffer_write(to, range.offset..range.end());
        let copy = |index: u32| vk::BufferCopy {
            src_offset: (from.offset + index * range.element).into(),
            dst_offset: (range.offset + index * range.stride).into(),
            size: range.element.into(),
        };
        match range.count {
            1 => self.copy_buffer(from.buffer, to, &[copy(0)]),
            count => self.copy_buffer(from.buffer, to, &(0..count).map(copy).collect::<Vec<_>>()),
        }
    }

    fn read_buffer(&mut self, from: Location, to: Location, bytes: u32) {
        self.encoder.barriers.read_buffers();
        self.flush_barriers();
        let copy = vk::BufferCopy { src_offset: from.offset.into(), dst_offset: to.offset.into(), size: bytes.into() };
        self.copy_buffer(from.buffer, to.buffer, &[copy]);
        self.make_visible_to_host();
    }

    /// Makes the copies that have been gathered, if any.
    fn copy_to_image(&mut self, from: vk::Buffer, to: ImageId) {
        let (image, copies) = (self.encoder.resources[to].handle, &mut self.encoder.copies);
        if !copies.is_empty() {
            // SAFETY: each region has been checked against its level. Copies that overlap have a barrier between them.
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

    fn read_image(&mut self, from: ImageId, to: Location, region: Region) {
        self.declare(from, Access::Source);
        self.flush_barriers();
        let (image, buffer) = (self.encoder.resources[from].handle, self.encoder.resources[to.buffer].handle);
        let copy = conv::buffer_image_copy(to.offset, region);
        // SAFETY: the barrier has put the image in this layout, and the buffer was made to hold the region.
        unsafe {
            self.context.device.cmd_copy_image_to_buffer(
                self.commands,
                image,
                Layout::TRANSFER_SRC_OPTIMAL,
                buffer,
                &[copy],
            );
        }
        self.make_visible_to_host();
    }

    fn is_depth(&self, id: ImageId) -> bool {
        conv::aspects(self.encoder.resources[id].format) != vk::ImageAspectFlags::COLOR
    }

    fn zero_image(&mut self, id: ImageId, layer: u32, level: u32) -> Result {
        let whole = self.encoder.resources[id].shape.whole_level(layer, level);
        if self.is_depth(id) {
            self.zero_depth(id, whole);
            return Ok(());
        }
        self.declare_write(id, whole);
        let (device, image) = (&self.context.device, &self.encoder.resources[id]);
        if image.surface_format.is_compressed() {
            return self.zero_compressed(id, whole);
        }
        let all = conv::whole_image(vk::ImageAspectFlags::COLOR);
        let range = [all.base_mip_level(level).level_count(1).base_array_layer(layer).layer_count(1)];
        let layout = Layout::TRANSFER_DST_OPTIMAL;
        // SAFETY: the barrier has put the image in this layout, and its format is an uncompressed colour format.
        unsafe { device.cmd_clear_color_image(self.commands, image.handle, layout, &Default::default(), &range) };
        Ok(())
    }

    /// Depth buffers start at the far plane. It takes a pass: their formats need not allow transfers, and with movable
    /// samples a change of layout would lose the contents.
    fn zero_depth(&mut self, id: ImageId, Region { size: [width, height, _], .. }: Region) {
        let targets = Targets { depth: Some(id), size: [width, height], ..Targets::default() };
        let clear = Clear { aspects: Aspects::DEPTH_STENCIL, depth: 1.0, ..Clear::default() };
        self.pass(&Pass { clear, ..Pass::new(targets, 0..0) });
    }

    pub(super) fn zeros(&mut self) -> Result<vk::Buffer> {
        if let Some(zeros) = &self.encoder.zeros {
            return Ok(*zeros.handle);
        }
        let usage = vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::VERTEX_BUFFER;
        let zeros = Buffer::new(self.context, ZEROS_BYTES as usize, usage, MemoryUsage::Host)?;
        // SAFETY: the buffer is new, so nothing else uses its mapping.
        unsafe { zeros.mapped(0, zeros.size).as_mut() }.fill(0);
        Ok(*self.encoder.zeros.insert(zeros).handle)
    }

    /// Compressed images cannot be cleared, so zeros are copied in, a band at a time.
    fn zero_compressed(&mut self, id: ImageId, whole: Region) -> Result {
        let zeros = self.zeros()?;
        let (format, [width, height, depth]) = (self.encoder.resources[id].surface_format, whole.size);
        let band = ZEROS_BYTES / format.bytes_for([width, 1, 1]) as u32 * format.block_side();
        for z in 0..depth {
            for y in (0..height).step_by(band as usize) {
                self.encoder.copies.push(conv::buffer_image_copy(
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
        let shape = self.encoder.resources[from].shape;
        let [from, to] = [from, to].map(|image| self.encoder.resources[image].handle);
        let (source, destination) = (Layout::TRANSFER_SRC_OPTIMAL, Layout::TRANSFER_DST_OPTIMAL);
        for level in 0..shape.levels {
            let layers = conv::color_layer(0, level).layer_count(shape.kind.layers());
            let extent = conv::extent(shape.level_size(level));
            let region = vk::ImageCopy::default().src_subresource(layers).dst_subresource(layers).extent(extent);
            // SAFETY: the two images have one format and shape, and the barrier has put them in these layouts.
            unsafe { self.context.device.cmd_copy_image(self.commands, from, source, to, destination, &[region]) };
        }
    }

    fn blit(&mut self, from: ImageId, to: ImageId) {
        self.declare(from, Access::Source);
        self.declare_write(to, self.encoder.resources[to].shape.whole_level(0, 0));
        let [from, to] = [from, to].map(|image| &self.encoder.resources[image]);
        let [src_offsets, dst_offsets] = [from, to].map(|it| [vk::Offset3D::default(), conv::offset(it.shape.size)]);
        let layer = conv::color_layer(0, 0);
        let blits = [vk::ImageBlit { src_subresource: layer, src_offsets, dst_subresource: layer, dst_offsets }];
        let (source, destination) = (Layout::TRANSFER_SRC_OPTIMAL, Layout::TRANSFER_DST_OPTIMAL);
        // SAFETY: the barriers have set both layouts, and both images are targets, whose formats can be blitted.
        unsafe {
            let device = &self.context.device;
            device.cmd_blit_image(
                self.commands,
                from.handle,
                source,
                to.handle,
                destination,
                &blits,
                vk::Filter::NEAREST,
            );
        }
    }

    fn resolve(&mut self, from: ImageId, to: ImageId, layer: u32) {
        let shape = self.encoder.resources[to].shape;
        let whole = shape.whole_level(layer, 0);
        self.declare(from, Access::Source);
        self.declare_write(to, whole);
        let [from, to] = [from, to].map(|image| self.encoder.resources[image].handle);
        let layers = conv::color_layer(layer, 0);
        let region = vk::ImageResolve::default()
            .src_subresource(layers)
            .dst_subresource(layers)
            .extent(conv::extent(whole.size));
        let [width, height, _] = whole.size;
        let below = conv::offset([0, 1, 0]);
        let split = [
            region.extent(conv::extent([width, 1, 1])),
            region.src_offset(below).dst_offset(below).extent(conv::extent([width, height - 1, 1])),
        ];
        let is_split =
            shape.kind == TextureKind::Cube && height > 1 && self.context.has_quirk(Quirks::SPLIT_CUBE_RESOLVES);
        let regions = if is_split { &split[..] } else { &[region] };
        let (source, destination) = (Layout::TRANSFER_SRC_OPTIMAL, Layout::TRANSFER_DST_OPTIMAL);
        // SAFETY: the barriers have set both layouts, and a renderbuffer has its texture's format, size and layers.
        unsafe { self.context.device.cmd_resolve_image(self.commands, from, source, to, destination, regions) };
    }

    fn build_mips(&mut self, id: ImageId, layer: u32) {
        let image = &self.encoder.resources[id];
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
            // SAFETY: the barrier has put the image in this layout, and every format of a target can be blitted.
            unsafe {
                self.context.device.cmd_blit_image(self.commands, handle, layout, handle, layout, &[blit], filter)
            };
        }
    }
}
