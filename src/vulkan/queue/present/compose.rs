//! Scales the backbuffer into a swapchain image, with black around it and the overlay on top.

use ash::vk::{self, ImageAspectFlags as Aspect, ImageLayout as Layout};

use super::swapchain::Swapchain;
use crate::recorder::ImageId;
use crate::vulkan::batch::PresentRequest;
use crate::vulkan::core::conv;
use crate::vulkan::objects::Access;
use crate::vulkan::queue::encoder::Encoder;
use crate::xna::Rect;

/// Cuts both rectangles to their images, keeping the scale between them.
fn cut(source: Rect, source_size: [u32; 2], destination: Rect, destination_size: [u32; 2]) -> Option<[Rect; 2]> {
    let axis = |spans: [(i32, i32, u32); 2]| {
        // The part of the span, from 0 to 1, that lies on both images.
        let spans = spans.map(|(start, length, limit)| (f64::from(start), f64::from(length), f64::from(limit)));
        let from = spans.iter().fold(0.0, |from: f64, (start, length, _)| from.max(-start / length));
        let to = spans.iter().fold(1.0, |to: f64, (start, length, limit)| to.min((limit - start) / length));
        let cut = spans.map(|(start, length, limit)| {
            let [from, to] = [from, to].map(|part| (start + part * length).round().clamp(0.0, limit) as i32);
            (from, to - from)
        });
        cut.iter().all(|&(_, length)| length > 0).then_some(cut)
    };
    let xs = axis([(source.x, source.w, source_size[0]), (destination.x, destination.w, destination_size[0])])?;
    let ys = axis([(source.y, source.h, source_size[1]), (destination.y, destination.h, destination_size[1])])?;
    Some([0, 1].map(|side| Rect { x: xs[side].0, w: xs[side].1, y: ys[side].0, h: ys[side].1 }))
}

/// Paints layers onto one image that is ready to be copied to.
struct Compositor<'a> {
    encoder: &'a mut Encoder,
    commands: vk::CommandBuffer,
    image: vk::Image,
    size: [u32; 2],
    is_blank: bool,
}

impl Compositor<'_> {
    fn next_layer(&mut self) {
        if !std::mem::take(&mut self.is_blank) {
            self.encoder.barriers.change(self.image, Aspect::COLOR, Access::Destination, Access::Destination);
        }
        self.encoder.barriers.flush(&self.encoder.context, self.commands);
    }

    fn black(&mut self) {
        self.next_layer();
        let (black, range) =
            (vk::ClearColorValue { float32: [0.0, 0.0, 0.0, 1.0] }, [conv::whole_image(Aspect::COLOR)]);
        let device = &self.encoder.context.device;
        // SAFETY: the commands are being recorded, and the image is in this layout.
        unsafe {
            device.cmd_clear_color_image(self.commands, self.image, Layout::TRANSFER_DST_OPTIMAL, &black, &range)
        };
    }

    fn rectangles(&self, id: ImageId, source: Rect, destination: Rect) -> Option<[Rect; 2]> {
        let [width, height, _] = self.encoder.resources[id].shape.size;
        cut(source, [width, height], destination, self.size)
    }

    fn blit(&mut self, id: ImageId, [source, destination]: [Rect; 2], smooth: bool) {
        self.encoder.barriers.access(&mut self.encoder.resources[id], Access::Source);
        self.next_layer();
        let corners = |Rect { x, y, w, h }| [vk::Offset3D { x, y, z: 0 }, vk::Offset3D { x: x + w, y: y + h, z: 1 }];
        let layer = conv::color_layer(0, 0);
        let blit = vk::ImageBlit {
            src_subresource: layer,
            src_offsets: corners(source),
            dst_subresource: layer,
            dst_offsets: corners(destination),
        };
        let (from, scales) = (&self.encoder.resources[id], (source.w, source.h) != (destination.w, destination.h));
        // SAFETY: the barriers have put both images in these layouts, and both rectangles have been cut to their images.
        unsafe {
            self.encoder.context.device.cmd_blit_image(
                self.commands,
                from.handle,
                Layout::TRANSFER_SRC_OPTIMAL,
                self.image,
                Layout::TRANSFER_DST_OPTIMAL,
                &[blit],
                conv::filter(smooth && scales && from.can_filter),
            );
        }
    }

    fn paint(&mut self, request: &PresentRequest, nearest: bool) {
        let whole = Rect::of_size(self.size);
        let [width, height, _] = self.encoder.resources[request.image].shape.size;
        // An image that stands for a larger backbuffer is only ever presented whole.
        let is_enlarged = [width, height] != request.backbuffer_size;
        let source = if is_enlarged { Rect::of_size([width, height]) } else { request.source };
        let picture = self.rectangles(request.image, source, request.destination.unwrap_or(whole));
        if picture.is_none_or(|[_, destination]| destination != whole) {
            self.black();
        }
        if let Some(picture) = picture {
            self.blit(request.image, picture, !nearest && !is_enlarged);
        }
        let corner = Rect::of_size(crate::hud::SIZE);
        if let Some(overlay) = request.overlay
            && let Some(rectangles) = self.rectangles(overlay, corner, corner)
        {
            self.blit(overlay, rectangles, false);
        }
    }
}

pub fn compose(
    encoder: &mut Encoder,
    commands: vk::CommandBuffer,
    request: &PresentRequest,
    swapchain: &mut Swapchain,
    image: u32,
    nearest: bool,
) {
    let (screen, size) = (swapchain.images[image as usize].0, swapchain.info.size);
    // The start of a frame may have been drawn to it.
    let last_access = swapchain.targets.get(image as usize).map_or(Access::Acquired, |target| target.hazards.access);
    encoder.barriers.change(screen, Aspect::COLOR, last_access, Access::Destination);
    if let Some(intermediate) = &mut swapchain.intermediate {
        encoder.barriers.access(intermediate, Access::Destination);
    }
    let image = swapchain.intermediate.as_ref().map_or(screen, |intermediate| intermediate.handle);
    Compositor { encoder, commands, image, size, is_blank: true }.paint(request, nearest);

    let Encoder { context, barriers, .. } = encoder;
    if let Some(intermediate) = &mut swapchain.intermediate {
        barriers.access(intermediate, Access::Source);
        barriers.flush(context, commands);
        let layer = conv::color_layer(0, 0);
        let copy = vk::ImageCopy::default()
            .src_subresource(layer)
            .dst_subresource(layer)
            .extent(conv::extent(intermediate.shape.size));
        let (source, destination) = (Layout::TRANSFER_SRC_OPTIMAL, Layout::TRANSFER_DST_OPTIMAL);
        // SAFETY: the intermediate has the swapchain's size, and its format but for the encoding, which a copy leaves alone.
        unsafe { context.device.cmd_copy_image(commands, intermediate.handle, source, screen, destination, &[copy]) };
    }
    barriers.change(screen, Aspect::COLOR, Access::Destination, Access::Presented);
    barriers.flush(context, commands);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cutting_one_rectangle_cuts_the_other_to_scale() {
        let rect = |x, y, w, h| Rect { x, y, w, h };
        let cut = |destination| cut(rect(0, 0, 10, 10), [10, 10], destination, [16, 16]);
        assert_eq!(cut(rect(-4, 6, 20, 20)), Some([rect(2, 0, 8, 5), rect(0, 6, 16, 10)]));
        assert_eq!(cut(rect(16, 0, 4, 4)), None);
        assert_eq!(cut(rect(i32::MAX, i32::MIN, i32::MAX, i32::MAX)), None);
    }
}
