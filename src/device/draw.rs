//! Draws and clears.
//!
//! A draw records the state that has changed, and then itself. The usual draw is checked by one comparison; any other
//! goes the long way, where one that reaches past its buffers is cut to them.

use std::ffi::CString;

use super::geometry::Stream;
use super::{BufferKind, Device, DrawCall};
use crate::fault::{Fault, Result, refused};
use crate::recorder::{Aspects, Clear, Draw, Optimisations};
use crate::xna::PrimitiveType;

/// What a draw that is too long has been cut to.
#[derive(Default)]
struct Cut {
    /// The argument, and the most that its buffer allows. Not set for bytes that were merely discarded.
    past_buffer: Option<(&'static str, u32)>,
}

impl Cut {
    /// Keeps a draw's vertices or indices within `filled` of them, in a buffer that holds `size`.
    #[cold]
    fn primitives(&mut self, call: &DrawCall, filled: u32, size: u32) -> u32 {
        let within = |elements: u32| call.primitive.primitives_in(elements.saturating_sub(call.first));
        if call.primitives > within(size) {
            self.past_buffer = Some(("primitiveCount", within(size)));
        }
        call.primitives.min(within(filled.min(size)))
    }

    #[cold]
    fn instances(&mut self, call: &DrawCall, elements: [u32; 2], frequency: u32) -> u32 {
        let [filled, size] = elements.map(|elements| elements.saturating_mul(frequency));
        if call.instances > size {
            self.past_buffer = Some(("instanceCount", size));
        }
        call.instances.min(filled).min(size)
    }
}

/// The vertices that have contents, and those that fit in the buffer. The last one needs no room for its `padding`.
fn elements_in(stream: &Stream, padding: u32) -> [u32; 2] {
    match stream.binding.layout.stride {
        0 => [stream.filled, stream.size].map(|bytes| if bytes == 0 { 0 } else { u32::MAX }),
        stride => [stream.filled.div_ceil(stride), (stream.size + padding) / stride],
    }
}

#[inline]
fn reaches_past(stream: &Stream, elements: u64) -> bool {
    stream.start.is_none() || elements * u64::from(stream.binding.layout.stride) > u64::from(stream.filled)
}

#[inline]
fn end_of(call: &DrawCall) -> u64 {
    u64::from(call.first) + u64::from(PrimitiveType::vertices_for(call.primitive, call.primitives))
}

impl Device {
    pub fn clear(&mut self, clear: Clear) -> Result {
        if self.targets.is_unbound() {
            return Err(Fault::ignored());
        }
        if !clear.aspects.is_empty() {
            self.margins.note_clear(&clear);
            self.start_looking_for_coverage();
            if clear.aspects.contains(Aspects::DEPTH) && self.optimisations.contains(Optimisations::SKIP_DEPTH_TESTS) {
                self.state.set_depth_is_far(clear.depth == 1.0);
            }
            self.recorder.clear(clear);
            self.submit_if_full();
        }
        Ok(())
    }

    pub fn mark(&mut self, text: CString) {
        self.recorder.mark(text);
        self.submit_if_full();
    }

    /// A draw that is too long is cut to its buffers with a warning.
    #[inline(always)]
    pub fn draw(&mut self, call: DrawCall) -> Result {
        self.record_streams()?;
        let (count, end) = (call.primitive.vertices_for(call.primitives), end_of(&call));
        let is_plain = match call.indices {
            Some(indices) => {
                self.record_indices(indices.buffer, indices.size)?;
                self.geometry.single_stream.is_some() && end <= self.geometry.indices.filled.into()
            }
            None => {
                self.geometry.single_stream.is_some_and(|(stride, filled)| end * u64::from(stride) <= filled.into())
            }
        };
        if is_plain { self.record_draw(call, count) } else { self.cut_and_draw(call) }
    }

    /// Gives its zeros to each partly written buffer whose unwritten end the draw may read.
    fn zero_unwritten_tails(&mut self, call: &DrawCall) -> Result {
        if let Some(indices) = call.indices.filter(|_| end_of(call) > self.geometry.indices.filled.into()) {
            self.zero_unwritten_tail(BufferKind::Index, indices.buffer)?;
            self.record_indices(indices.buffer, indices.size)?;
        }
        for index in 0..self.geometry.streams().len() {
            let stream = self.geometry.streams()[index];
            let may_read_tail = || match stream.binding.layout.frequency {
                0 => call.indices.is_some() || reaches_past(&stream, end_of(call)),
                frequency => reaches_past(&stream, call.instances.div_ceil(frequency).into()),
            };
            if stream.has_unwritten_tail && may_read_tail() {
                self.zero_unwritten_tail(BufferKind::Vertex, stream.binding.buffer)?;
            }
        }
        self.record_streams()
    }

    #[inline(never)]
    fn cut_and_draw(&mut self, mut call: DrawCall) -> Result {
        self.zero_unwritten_tails(&call)?;
        let (mut cut, indices) = (Cut::default(), self.geometry.indices);
        if call.indices.is_some() && end_of(&call) > indices.filled.into() {
            call.primitives = cut.primitives(&call, indices.filled, indices.size);
        }
        for (index, stream) in self.geometry.streams().iter().enumerate() {
            let elements = || elements_in(stream, self.geometry.padding(index));
            match stream.binding.layout.frequency {
                0 if call.indices.is_some() && stream.start.is_some() => {}
                0 if reaches_past(stream, end_of(&call)) => {
                    let [filled, size] = elements();
                    // Indices say nothing of how many vertices they need, except that it is at least one.
                    let size = if call.indices.is_some() && stream.size > 0 { u32::MAX } else { size };
                    call.primitives = cut.primitives(&call, filled, size);
                }
                0 => {}
                frequency if reaches_past(stream, call.instances.div_ceil(frequency).into()) => {
                    call.instances = cut.instances(&call, elements(), frequency);
                }
                _ => {}
            }
        }
        self.record_draw(call, call.primitive.vertices_for(call.primitives))?;
        cut.past_buffer.map_or(Ok(()), |(argument, most)| {
            Err(refused(format_args!("{argument} reaches past the end of a buffer, and was cut to {most}")).partial())
        })
    }

    /// `count` is the call's number of vertices or indices.
    #[inline(always)]
    fn record_draw(&mut self, call: DrawCall, count: u32) -> Result {
        let DrawCall { primitive, primitives, first, instances, indices } = call;
        let slots = self.record_program()?;
        if self.record_state() && primitives > 0 && instances > 0 {
            self.record_samplers(slots)?;
            let geometry = &self.geometry;
            let (first, base_vertex) = match indices {
                Some(indices) => (
                    first + geometry.indices.first,
                    indices.base_vertex.wrapping_add_unsigned(geometry.folded_vertices),
                ),
                None => (first + geometry.folded_vertices, 0),
            };
            // Made in each branch, so that the usual one can stay in registers.
            let draw = || Draw { primitive, indexed: indices.is_some(), first, count, base_vertex, instances };
            let call = || DrawCall { primitive, primitives, first: call.first, instances, indices };
            if self.margins.is_measuring() {
                self.measure_draw(&call());
            }
            if self.coverage.is_looking() {
                self.look_for_coverage(&call());
            }
            if self.geometry.emulates_divisor {
                self.draw_each_instance(draw());
            } else if self.geometry.has_sprites {
                self.draw_with_sprites(&call(), draw());
            } else {
                self.recorder.draw(draw());
            }
        } else if self.targets.is_unbound() {
            return Err(Fault::ignored());
        }
        self.totals.draws += 1;
        self.submit_if_full();
        Ok(())
    }

    /// Direct3D 9 shaders have no instance number, so this draws the same picture as a vertex divisor.
    #[cold]
    fn draw_each_instance(&mut self, draw: Draw) {
        /// Commands are not submitted in the middle of a call, so their number needs a bound.
        const MAX_INSTANCES: u32 = 1 << 20;
        if draw.instances > MAX_INSTANCES {
            crate::log::warn!("a draw was cut to {MAX_INSTANCES} instances: this device has no vertex divisor");
        }
        for instance in 0..draw.instances.min(MAX_INSTANCES) {
            for index in 0..self.geometry.streams().len() {
                let Stream { binding, start, .. } = self.geometry.streams()[index];
                if let Some((start, element)) = start.zip(instance.checked_div(binding.layout.frequency)) {
                    self.record_stream(index, start.plus(element * binding.layout.stride));
                }
            }
            self.recorder.draw(Draw { instances: 1, ..draw });
        }
    }
}
