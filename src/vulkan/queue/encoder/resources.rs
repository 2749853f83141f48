//! The worker's tables: what each id in a recording stands for.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use ash::vk;

use crate::recorder::{BufferId, IdMap, ImageId, Targets};
use crate::vulkan::batch::{Creation, Disposal};
use crate::vulkan::core::{Context, Garbage};
use crate::vulkan::objects::{Buffer, BufferHazards, Image};
use crate::vulkan::pipeline::{PassFormats, Programs, is_short};
use crate::xna::TextureKind;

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
            may_hold_floats: image.surface_format.is_float() || image.is_wrapped(),
        }
    }
}

#[derive(Default)]
pub struct Resources {
    images: IdMap<(Sampling, Box<Image>)>,
    buffers: IdMap<BufferEntry>,
    pub programs: Programs,
    last_serial: Serial,
    pub image_count: usize,
    /// Such a shader is compiled for each format of target, and never linked.
    pub has_had_long_shader: bool,
}

#[cold]
fn missing() -> ! {
    unreachable!("a recording names only resources that have been created and not yet disposed")
}

impl Resources {
    pub fn add(&mut self, context: &Context, creation: Creation) {
        self.last_serial += 1;
        let serial = self.last_serial;
        match creation {
            Creation::Image(id, image) => {
                self.images.insert(id, (Sampling::of(&image, serial), image));
                self.image_count += 1;
            }
            Creation::Buffer(id, buffer) => {
                let entry =
                    BufferEntry { handle: *buffer.handle, serial, hazards: Default::default(), _buffer: buffer };
                self.buffers.insert(id, entry);
            }
            Creation::Shader(id, shader) => {
                self.has_had_long_shader |= !is_short(&shader);
                self.programs.shaders.insert(id, shader);
            }
            Creation::Layout(id, layout) => drop(self.programs.layouts.insert(id, layout)),
            Creation::ImageName(id, name) => {
                let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(self[id].handle).object_name(&name);
                if let Some(debug_utils) = &context.debug_utils {
                    // SAFETY: the image is alive, and only this thread uses it. A name that is lost does no harm.
                    let _ = unsafe { debug_utils.set_debug_utils_object_name(&info) };
                }
            }
        }
    }

    pub fn remove(&mut self, disposal: Disposal, garbage: &mut Garbage) {
        match disposal {
            Disposal::Image(id) => {
                garbage.extend(self.images.remove(id).map(|(_, image)| image as Box<dyn Send>));
                self.image_count -= 1;
            }
            Disposal::Buffer(id) => garbage.push(Box::new(self.buffers.remove(id))),
            Disposal::Shader(id) => drop(self.programs.shaders.remove(&id)),
            Disposal::Layout(id) => drop(self.programs.layouts.remove(&id)),
            Disposal::Window(_) => {}
        }
    }

    pub fn has_image(&self, id: ImageId) -> bool {
        self.images.get(id).is_some()
    }

    pub fn formats_of(&self, targets: &Targets) -> PassFormats {
        PassFormats {
            colors: targets.colors.map(|color| color.map(|color| self[color.image].surface_format)),
            depth: targets.depth.map_or(vk::Format::UNDEFINED, |depth| self[depth].format),
            samples: targets.attachments().next().map_or(1, |first| self[first.image].samples),
        }
    }

    #[inline]
    pub fn sampling(&self, id: ImageId) -> &Sampling {
        &self.images.get(id).unwrap_or_else(|| missing()).0
    }
}

impl Index<ImageId> for Resources {
    type Output = Image;

    #[inline]
    fn index(&self, id: ImageId) -> &Image {
        &self.images.get(id).unwrap_or_else(|| missing()).1
    }
}

impl IndexMut<ImageId> for Resources {
    fn index_mut(&mut self, id: ImageId) -> &mut Image {
        &mut self.images.get_mut(id).unwrap_or_else(|| missing()).1
    }
}

impl Index<BufferId> for Resources {
    type Output = BufferEntry;

    #[inline]
    fn index(&self, id: BufferId) -> &BufferEntry {
        self.buffers.get(id).unwrap_or_else(|| missing())
    }
}

impl IndexMut<BufferId> for Resources {
    fn index_mut(&mut self, id: BufferId) -> &mut BufferEntry {
        self.buffers.get_mut(id).unwrap_or_else(|| missing())
    }
}
