//! Random writes of every size and option to large buffers, whose contents the library moves between mapped pages and
//! video memory. Points are drawn with colours from single words of them.

use std::time::Duration;

use crate::harness::*;

struct Words {
    buffer: Buffer,
    /// 0 where the content is undefined.
    content: Vec<u32>,
    /// Words that `NoOverwrite` has to leave alone.
    drawn: Vec<usize>,
    /// Where recent writes began and ended, which is where mistakes are.
    edges: Vec<usize>,
}

impl Words {
    fn new(gpu: &Gpu, random: &mut fastrand::Rng) -> Self {
        let length = [50, 5_000, 20_000, 60_000, 1_100_000][random.usize(..5)];
        let buffer = gpu.vertex_buffer(random.u8(..3) > 0, 4 * length);
        Self { buffer, content: vec![0; length], drawn: Vec::new(), edges: vec![0] }
    }

    fn write(&mut self, gpu: &Gpu, random: &mut fastrand::Rng) {
        let length = self.content.len();
        let first = [0, self.edges[self.edges.len() - 1] + 1, random.usize(..length)][random.usize(..3)] % length;
        let step = if random.u8(..5) == 0 { 3 } else { 1 };
        let count = [1, 40, 200, 2_000, 20_000][random.usize(..if step == 1 { 5 } else { 3 })]
            .min((length - first).div_ceil(step));
        let last = first + (count - 1) * step;
        let options = match random.u8(..6) {
            0 => SetDataOptions::Discard,
            1..=3 if !self.drawn.iter().any(|word| (first..=last).contains(word)) => SetDataOptions::NoOverwrite,
            _ => SetDataOptions::None,
        };
        if options == SetDataOptions::Discard {
            (self.content, self.drawn) = (vec![0; length], Vec::new());
        }

        let start = random.u32(1..u32::MAX / 2);
        let values = Vec::from_iter(start..start + count as u32);
        let (offset, data, stride) = (4 * first as i32, input(&values), 4 * step as i32);
        call!(gpu, FNA3D_SetVertexBufferData, self.buffer.raw, offset, data, count as i32, 4, stride, options as i32);
        (first..).step_by(step).zip(values).for_each(|(word, value)| self.content[word] = value);
        self.edges.extend([first, last]);
    }

    fn defined_word(&self, random: &mut fastrand::Rng) -> Option<(usize, u32)> {
        let edge = *random.choice(&self.edges[self.edges.len().saturating_sub(12)..])?;
        let word = (edge + random.usize(..3)).checked_sub(1)?;
        Some((word, *self.content.get(word).filter(|&&value| value != 0)?))
    }
}

#[test]
fn random_buffer_writes_match_the_model() {
    const COLOR: [FNA3D_VertexElement; 1] = [element(0, VertexFormat::Color, Usage::Color, 0)];
    const POSITION: [FNA3D_VertexElement; 1] = [Vertex::ELEMENTS[0]];
    on_layered_gpu(|gpu, layer| {
        let (random, mut tiles) = (&mut fastrand::Rng::with_seed(11), Tiles::of(1, SIDE));
        let points = pixels_of(WHOLE).map(|(x, y)| gpu.position(x as f32 + 0.5, y as f32 + 0.5, 0.5));
        let points = gpu.vertices(&Vec::from_iter(points)).binding(16, &POSITION);
        let mut buffers = [(); 4].map(|()| Words::new(gpu, random));
        layer.slow_down(Duration::from_millis(1));
        gpu.use_shader(Shader::Colored);

        for step in 0..5000 {
            let words = &mut buffers[random.usize(..4)];
            match (random.u8(..200), words.defined_word(random)) {
                // Long enough for the library to find the buffers idle.
                (0, _) => (0..33).for_each(|_| gpu.swap()),
                (1..=4, _) => gpu.swap(),
                (5..=8, _) => gpu.dispose_buffer(std::mem::replace(words, Words::new(gpu, random)).buffer),
                (9..=10, Some((word, value))) => {
                    assert_eq!(gpu.read_buffer(words.buffer, 4 * word, 4), value.to_le_bytes(), "step {step}");
                }
                (11..=50, _) => words.write(gpu, random),
                (_, Some((word, value))) => {
                    let [r, g, b, a] = value.to_le_bytes();
                    let tile = tiles.expect(rgba(r, g, b, a), format_args!("step {step}, word {word}"));
                    let starting_at = |vertex_offset, binding| FNA3D_VertexBufferBinding { vertex_offset, ..binding };
                    let colors = starting_at(word as i32, words.buffer.binding(4, &COLOR));
                    gpu.bind_vertices(&[starting_at(tile.y * SIDE + tile.x, points), colors], 0);
                    gpu.draw_primitives(PrimitiveType::PointList, 0, 1);
                    words.drawn.push(word);
                }
                _ => {}
            }
        }
        tiles.check(&gpu.backbuffer());
    });
}
