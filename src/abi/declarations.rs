//! Vertex declarations, known by their bytes. FNA passes the same ones before every draw, so that case is one compare.

use rustc_hash::FxHashMap;

use super::arguments::{array, enum_value, handle, within};
use crate::device::{Device, StreamBinding};
use crate::fault::{Result, refuse};
use crate::ffi::{FNA3D_VertexBufferBinding, FNA3D_VertexElement};
use crate::recorder::LayoutId;
use crate::xna::{MAX_ATTRIBUTES, Semantic, StreamLayout, Usage, VertexElement, VertexFormat, VertexLayout};

/// What every Vulkan device allows.
const MAX_STRIDE: u32 = 2048;
const MAX_ELEMENTS: u32 = 64;
/// Past this many, the cache starts again.
const MAX_KNOWN: usize = 4096;

/// For each stream, its stride, element count and frequency, then its elements.
type Words = Vec<[i32; 4]>;

#[derive(Default)]
pub struct Declarations {
    last: Option<(Words, LayoutId)>,
    known: FxHashMap<Words, LayoutId>,
    scratch: Words,
}

#[inline]
pub fn stream_binding(raw: &FNA3D_VertexBufferBinding) -> StreamBinding {
    let layout =
        StreamLayout { stride: raw.vertex_declaration.vertex_stride as u32, frequency: raw.instance_frequency as u32 };
    StreamBinding { buffer: handle(raw.vertex_buffer), layout, first_vertex: raw.vertex_offset as u32 }
}

fn heading(binding: &FNA3D_VertexBufferBinding) -> [i32; 4] {
    let declaration = &binding.vertex_declaration;
    [declaration.vertex_stride, declaration.element_count, binding.instance_frequency, 0]
}

/// # Safety
/// The binding's `elements` is null or has `element_count` elements.
#[inline]
unsafe fn elements(binding: &FNA3D_VertexBufferBinding) -> Result<&[[i32; 4]]> {
    const { assert!(size_of::<FNA3D_VertexElement>() == size_of::<[i32; 4]>()) };
    let declaration = &binding.vertex_declaration;
    let count = within(declaration.element_count, "elementCount", 0..=MAX_ELEMENTS)?;
    // SAFETY: `elements` is null or has `element_count` elements, and an element is four integers.
    unsafe { array(declaration.elements.cast(), count as usize, "elements") }
}

fn parse(mut words: &[[i32; 4]]) -> Result<VertexLayout> {
    let mut layout = VertexLayout::default();
    while let Some((&[stride, count, frequency, _], rest)) = words.split_first() {
        let stream = layout.streams.len() as u8;
        let stride = within(stride, "vertexStride", 0..=MAX_STRIDE)?;
        layout
            .streams
            .push(StreamLayout { stride, frequency: within(frequency, "instanceFrequency", 0..=i32::MAX as u32)? });
        let elements;
        (elements, words) = rest.split_at(count as usize);
        for &[offset, format, usage, index] in elements {
            let offset = within(offset, "an element's offset", 0..=MAX_STRIDE - 1)?;
            let format: VertexFormat = enum_value(format, "vertexElementFormat")?;
            let alignment = format.component_bytes();
            if !(offset | stride).is_multiple_of(alignment) {
                refuse!(
                    "a {format:?} element's offset is {offset} and vertexStride is {stride}; both must be multiples of {alignment}"
                );
            }
            within(usage, "vertexElementUsage", 0..=Usage::TessellateFactor as u32)?;
            let usage = enum_value(usage, "vertexElementUsage")?;
            let index = within(index, "usageIndex", 0..=MAX_ATTRIBUTES as u32 - 1)? as u8;
            // A usage that is declared twice takes the lowest free index.
            let mut semantics =
                [index].into_iter().chain(0..MAX_ATTRIBUTES as u8).map(|index| Semantic { usage, index });
            let semantic = semantics.find(|semantic| layout.elements.iter().all(|taken| taken.semantic != *semantic));
            layout.elements.extend(semantic.map(|semantic| VertexElement { stream, offset, format, semantic }));
        }
    }
    Ok(layout)
}

impl Declarations {
    /// The bytes of the elements of each stream that was bound last.
    pub fn last_elements(&self) -> Vec<Vec<[u8; 16]>> {
        let (mut words, mut streams) = (self.last.as_ref().map_or(&[][..], |(words, _)| words), Vec::new());
        while let Some((&[_, count, ..], rest)) = words.split_first() {
            let elements;
            (elements, words) = rest.split_at(count as usize);
            streams.push(bytemuck::cast_slice(elements).to_vec());
        }
        streams
    }

    /// The last layout, if these are its declarations.
    ///
    /// # Safety
    /// Each binding's `elements` is null or has `element_count` elements.
    #[inline(always)]
    pub unsafe fn last_layout(&self, bindings: &[FNA3D_VertexBufferBinding]) -> Option<LayoutId> {
        let (words, layout) = self.last.as_ref()?;
        let mut rest = &words[..];
        for binding in bindings {
            let (&[stride, count, frequency, _], elements) = rest.split_first()?;
            // Word by word: compared as an array, the heading is stored and loaded again, which stalls.
            let [its_stride, its_count, its_frequency, _] = heading(binding);
            if stride != its_stride || count != its_count || frequency != its_frequency {
                return None;
            }
            let known;
            (known, rest) = elements.split_at_checked(count as usize)?;
            let declaration = binding.vertex_declaration.elements.cast::<[i32; 4]>();
            // SAFETY: `elements` is not null, and `at` is below the count that it declares.
            let is_same = |(at, known): (usize, &[i32; 4])| unsafe { declaration.add(at).read_unaligned() } == *known;
            if declaration.is_null() || !known.iter().enumerate().all(is_same) {
                return None;
            }
        }
        rest.is_empty().then_some(*layout)
    }

    /// # Safety
    /// As for [`Declarations::last_layout`].
    pub unsafe fn layout(&mut self, device: &mut Device, bindings: &[FNA3D_VertexBufferBinding]) -> Result<LayoutId> {
        // SAFETY: each binding's `elements` is null or has `element_count` elements.
        if let Some(layout) = unsafe { self.last_layout(bindings) } {
            return Ok(layout);
        }
        self.scratch.clear();
        for binding in bindings {
            self.scratch.push(heading(binding));
            // SAFETY: each binding's `elements` is null or has `element_count` elements.
            self.scratch.extend_from_slice(unsafe { elements(binding) }?);
        }
        self.look_up_scratch(device)
    }

    fn look_up_scratch(&mut self, device: &mut Device) -> Result<LayoutId> {
        let layout = match self.known.get(&self.scratch) {
            Some(&layout) => layout,
            None => {
                let layout = parse(&self.scratch)?;
                device.check_layout(&layout)?;
                if self.known.len() == MAX_KNOWN {
                    self.known.drain().for_each(|(_, layout)| device.free_layout(layout));
                }
                *self.known.entry(self.scratch.clone()).or_insert(device.add_layout(layout))
            }
        };
        let last = self.last.get_or_insert_default();
        std::mem::swap(&mut last.0, &mut self.scratch);
        last.1 = layout;
        Ok(layout)
    }
}
