//! Compiles an effect's shaders in the background, between its loading and its first draw.
//!
//! The draw's vertex layout and targets are not known yet, so the pipeline is a guess, and is dropped. What lasts is
//! each stage's code in the driver's cache, which a pipeline of other formats can share.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, LazyLock, Mutex, PoisonError, Weak};
use std::time::Duration;

use super::compiler::Compiler;
use super::desc::PipelineDesc;
use super::key::{PassFormats, PipelineKey};
use crate::log::lock;
use crate::shader::Shader;
use crate::vulkan::core::Context;
use crate::xna::{StreamLayout, SurfaceFormat, Usage, VertexElement, VertexFormat, VertexLayout};

/// The device cannot be destroyed in the middle of a compile, so one that may never be needed must be short.
const MAX_INSTRUCTIONS: usize = 2048;
const MAX_WAITING: usize = 4096;

/// `vs_2_0`, `dcl_position v0`, `mov oPos, v0`: the partner of a pixel shader whose pass has none.
static BARE_VERTEX: LazyLock<Option<Arc<Shader>>> = LazyLock::new(|| {
    let tokens: [u32; 8] =
        [0xFFFE_0200, 0x0200_001F, 0x8000_0000, 0x900F_0000, 0x0200_0001, 0xC00F_0000, 0x90E4_0000, 0x0000_FFFF];
    Shader::parse(tokens.map(u32::to_le_bytes).as_flattened()).ok().map(Arc::new)
});

#[derive(Default)]
struct Queue {
    /// Vertex and pixel shaders.
    waiting: VecDeque<[Weak<Shader>; 2]>,
    is_compiling: bool,
    is_closed: bool,
}

#[derive(Default)]
pub struct WarmUp {
    queue: Mutex<Queue>,
    changed: Condvar,
}

fn likely_layout(vertex: &Shader) -> VertexLayout {
    let element = |&semantic: &_| {
        let mut element = VertexElement { stream: 0, offset: 0, format: VertexFormat::Vector4, semantic };
        if semantic.usage == Usage::BlendIndices {
            element.format = VertexFormat::Byte4;
        }
        element
    };
    let stream = StreamLayout { stride: VertexFormat::Vector4.bytes(), frequency: 0 };
    VertexLayout { streams: vec![stream], elements: vertex.inputs().iter().map(element).collect() }
}

fn likely_key(context: &Context, pixel: &Shader) -> PipelineKey {
    let is_bound = |target: usize| target == 0 || pixel.color_outputs() >> target != 0;
    let colors = std::array::from_fn(|target| is_bound(target).then_some(SurfaceFormat::Color));
    PipelineKey { formats: PassFormats { colors, samples: 1, ..Default::default() }, ..PipelineKey::new(context) }
}

impl WarmUp {
    pub fn add(&self, vertex: Option<&Arc<Shader>>, pixel: &Arc<Shader>) {
        let Some(shaders) = vertex.or(BARE_VERTEX.as_ref()).map(|vertex| [vertex, pixel]) else { return };
        let mut queue = lock(&self.queue);
        if queue.waiting.len() < MAX_WAITING && shaders.iter().all(|shader| shader.length() <= MAX_INSTRUCTIONS) {
            queue.waiting.push_back(shaders.map(Arc::downgrade));
            self.changed.notify_all();
        }
    }

    /// Drops what is waiting, and returns once the driver has been left.
    pub fn abandon(&self, limit: Duration) {
        let mut queue = lock(&self.queue);
        queue.waiting.clear();
        drop(self.changed.wait_timeout_while(queue, limit, |queue| queue.is_compiling));
    }

    /// Ends [`Self::work`].
    pub fn close(&self) {
        lock(&self.queue).is_closed = true;
        self.changed.notify_all();
    }

    pub fn work(&self, context: &Context, compiler: &Compiler) {
        self.compile_each(|vertex, pixel| {
            if !context.progress.is_lost() {
                let (key, vertex_layout) = (likely_key(context, pixel), &likely_layout(vertex));
                let _ = compiler.build(&PipelineDesc { key, vertex, pixel, vertex_layout });
            }
        });
    }

    fn compile_each(&self, compile: impl Fn(&Shader, &Shader)) {
        while let Some(shaders) = self.next() {
            if let [Some(vertex), Some(pixel)] = &shaders.map(|shader| shader.upgrade()) {
                // If it fails or panics, the first draw that needs these shaders finds that out and reports it.
                let _ = catch_unwind(AssertUnwindSafe(|| compile(vertex, pixel)));
            }
        }
    }

    fn next(&self) -> Option<[Weak<Shader>; 2]> {
        let mut queue = lock(&self.queue);
        queue.is_compiling = false;
        self.changed.notify_all();
        let is_idle = |queue: &mut Queue| queue.waiting.is_empty() && !queue.is_closed;
        queue = self.changed.wait_while(queue, is_idle).unwrap_or_else(PoisonError::into_inner);
        queue.is_compiling = !queue.is_closed;
        queue.waiting.pop_front().filter(|_| queue.is_compiling)
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn a_panic_in_one_compile_does_not_end_the_others() {
        let (warm_up, shader, compiles) = (WarmUp::default(), BARE_VERTEX.clone().unwrap(), Cell::new(0));
        (0..2).for_each(|_| warm_up.add(None, &shader));
        warm_up.compile_each(|_, _| match compiles.replace(compiles.get() + 1) {
            0 => panic!("injected"),
            _ => warm_up.close(),
        });
        assert_eq!((compiles.get(), lock(&warm_up.queue).is_compiling), (2, false));
    }
}
