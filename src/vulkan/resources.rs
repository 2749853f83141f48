//! The worker's tables: what each id in a recording stands for.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use ash::vk;
use rustc_hash::FxHashMap;

use super::barriers::BufferHazards;
use super::batch::{Arrival, Departure, Garbage};
use super::buffer::Buffer;
use super::context::Context;
use super::image::Image;
use crate::recorder::{BufferId, ImageId, LayoutId, ShaderId};
use crate::shader::Shader;
use crate::xna::{TextureKind, VertexLayout};

/// Ids and Vulkan handles are used again; a serial never is, so a cache can keep it after its resource has gone.
pub type Serial = u64;

pub struct BufferEntry {
    pub handle: vk::Buffer,
    pub serial: Serial,
    pub hazards: BufferHazards,
    _buffer: Arc<Buffer>,
}

/// All that a draw asks of a texture. It lies in the table itself, since sprites change texture at every draw.
#[derive(Clone, Copy)]
pub struct Sampling {
    pub serial: Serial,
    pub view: vk::ImageView,
    pub kind: TextureKind,
    pub can_filter: bool,
    pub may_hold_floats: bool,
}

impl Sampling {
    fn of(image: &Image, serial: Serial) -> Self {
        Self {
            serial,
            view: image.sampled_view,
            kind: image.shape.kind,
            can_filter: image.can_filter,
            // A host's image has no known format.
            may_hold_floats: image.surface_format.is_float() || image.format == vk::Format::UNDEFINED,
        }
    }
}

#[derive(Default)]
pub struct Resources {
    images: Vec<Option<(Sampling, Box<Image>)>>,
    buffers: Vec<Option<BufferEntry>>,
    pub shaders: FxHashMap<ShaderId, Arc<Shader>>,
    pub layouts: FxHashMap<LayoutId, VertexLayout>,
    last_serial: Serial,
    pub image_count: usize,
}

/// Puts an item into a list that is indexed by id.
pub fn place<T>(list: &mut Vec<Option<T>>, id: u32, item: T) {
    list.resize_with(list.len().max(id as usize + 1), || None);
    list[id as usize] = Some(item);
}

#[cold]
fn missing() -> ! {
    unreachable!("a recording names only resources that have arrived and not departed")
}

impl Resources {
    pub fn arrive(&mut self, context: &Context, arrival: Arrival) {
        self.last_serial += 1;
        let serial = self.last_serial;
        match arrival {
            Arrival::Image(id, image) => {
                place(&mut self.images, id.0, (Sampling::of(&image, serial), image));
                self.image_count += 1;
            }
            Arrival::Buffer(id, buffer) => {
                let entry =
                    BufferEntry { handle: *buffer.handle, serial, hazards: Default::default(), _buffer: buffer };
                place(&mut self.buffers, id.0, entry);
            }
            Arrival::Shader(id, shader) => drop(self.shaders.insert(id, shader)),
            Arrival::Layout(id, layout) => drop(self.layouts.insert(id, layout)),
            Arrival::ImageName(id, name) => {
                let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(self[id].handle).object_name(&name);
                if let Some(debug_utils) = &context.debug_utils {
                    // SAFETY: the image is alive, and only this thread uses it. A name that is lost does no harm.
                    let _ = unsafe { debug_utils.set_debug_utils_object_name(&info) };
                }
            }
        }
    }

    pub fn depart(&mut self, departure: Departure, garbage: &mut Garbage) {
        match departure {
            Departure::Image(id) => {
                garbage.extend(self.images[id.0 as usize].take().map(|(_, image)| image as Box<dyn Send>));
                self.image_count -= 1;
            }
            Departure::Buffer(id) => garbage.push(Box::new(self.buffers[id.0 as usize].take())),
            Departure::Shader(id) => drop(self.shaders.remove(&id)),
            Departure::Layout(id) => drop(self.layouts.remove(&id)),
            Departure::Window(_) => {}
        }
    }

    pub fn has_image(&self, id: ImageId) -> bool {
        self.images[id.0 as usize].is_some()
    }

    #[inline]
    pub fn sampling(&self, id: ImageId) -> &Sampling {
        &self.images[id.0 as usize].as_ref().unwrap_or_else(|| missing()).0
    }
}

impl Index<ImageId> for Resources {
    type Output = Image;

    #[inline]
    fn index(&self, id: ImageId) -> &Image {
        &self.images[id.0 as usize].as_ref().unwrap_or_else(|| missing()).1
    }
}

impl IndexMut<ImageId> for Resources {
    fn index_mut(&mut self, id: ImageId) -> &mut Image {
        &mut self.images[id.0 as usize].as_mut().unwrap_or_else(|| missing()).1
    }
}

impl Index<BufferId> for Resources {
    type Output = BufferEntry;

    #[inline]
    fn index(&self, id: BufferId) -> &BufferEntry {
        self.buffers[id.0 as usize].as_ref().unwrap_or_else(|| missing())
    }
}

impl IndexMut<BufferId> for Resources {
    fn index_mut(&mut self, id: BufferId) -> &mut BufferEntry {
        self.buffers[id.0 as usize].as_mut().unwrap_or_else(|| missing())
    }
}
