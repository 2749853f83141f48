//! Makes each random step on the library and on the model.

use super::surface::*;
use crate::harness::*;
use crate::queries::assert_count;

#[derive(Clone, Copy, Debug, PartialEq, strum::EnumIter)]
pub enum Step {
    Bind,
    RefuseTargets,
    Clear,
    SetStates,
    Draw,
    DrawStored,
    Upload,
    WriteBuffer,
    Query,
    /// Disposes a texture or a buffer, and makes another in its place.
    Replace,
    /// Copies a texture into the album, so that its content is checked without a read.
    Snapshot,
    Swap,
    Read,
}

/// The textures: two plain, three targets, and a multisampled target.
const TEXTURES: usize = 6;
const FIRST_TARGET: usize = 2;
const MULTISAMPLED: usize = 5;
/// The backbuffer's place among the pictures.
const BACKBUFFER: usize = TEXTURES;
const SLOTS: usize = 6;
const ALBUM_COLUMNS: i32 = 32;

struct Stored {
    buffer: Buffer,
    /// `None` where the content is undefined, which is also where `NoOverwrite` may write.
    quads: [Option<Quad>; SLOTS],
}

pub struct Player<'a> {
    gpu: &'a Gpu,
    random: fastrand::Rng,
    effect: Effect,
    textures: Vec<Target>,
    pictures: Vec<Picture>,
    /// For plain targets, for the multisampled one, and the backbuffer's.
    depths: [(Option<DepthBuffer>, Depths); 3],
    buffers: Vec<Stored>,
    bound: Vec<usize>,
    bound_depth: Option<usize>,
    sampled: usize,
    states: States,
    open_query: Option<(Query, i32)>,
    ended_queries: Vec<(Query, i32)>,
    album: Target,
    snapshots: Vec<Picture>,
}

impl<'a> Player<'a> {
    pub fn new(gpu: &'a Gpu) -> Self {
        gpu.reset(parameters(SIZE, SIZE));
        let textures = Vec::from_iter((0..TEXTURES).map(|index| new_texture(gpu, index)));
        let depth_for = |index: usize| Some(gpu.depth_for(textures[index], DepthFormat::D24S8));
        let mut player = Self {
            gpu,
            random: fastrand::Rng::with_seed(0),
            effect: gpu.effect(&one_pass("", PASS_THROUGH, PIXEL_SHADER)),
            pictures: vec![Picture::filled(SIZE, SIZE, CLEAR); TEXTURES + 1],
            depths: [depth_for(FIRST_TARGET), depth_for(MULTISAMPLED), None].map(|buffer| (buffer, Depths::new())),
            textures,
            buffers: (0..3).map(|index| new_buffer(gpu, index)).collect(),
            bound: Vec::new(),
            bound_depth: None,
            sampled: 0,
            states: States::default(),
            open_query: None,
            ended_queries: Vec::new(),
            album: gpu.target(ALBUM_COLUMNS * SIZE, ALBUM_COLUMNS * SIZE),
            snapshots: Vec::new(),
        };
        for (depth, target) in [FIRST_TARGET, MULTISAMPLED, BACKBUFFER].into_iter().enumerate() {
            player.bind(vec![target], Some(depth));
            gpu.clear(CLEAR);
        }
        player
    }

    pub fn step(&mut self, step: Step, seed: u32) {
        self.random.seed(seed.into());
        match step {
            Step::RefuseTargets => self.refuse_targets(),
            Step::Bind => self.bind_any(),
            Step::Clear => self.clear(),
            Step::SetStates => self.set_states(),
            Step::Draw => {
                let quad = self.quad();
                self.draw(&[quad], |gpu| gpu.draw(quad));
            }
            Step::DrawStored => self.draw_stored(),
            Step::Upload => self.upload(),
            Step::WriteBuffer => self.write_buffer(),
            Step::Query => self.toggle_query(),
            Step::Replace => self.replace(),
            Step::Snapshot => self.snapshot(),
            Step::Swap => self.gpu.swap(),
            Step::Read => self.read(),
        }
    }

    pub fn finish(mut self) {
        if self.open_query.is_some() {
            self.toggle_query();
        }
        let album = self.gpu.resolved(self.album);
        for (index, expected) in self.snapshots.iter().enumerate() {
            album.cropped(album_place(index)).assert_near(expected, EXACT, format_args!("snapshot {index}"));
        }
        (0..=BACKBUFFER).for_each(|index| self.check_picture(index));
        self.ended_queries.iter().for_each(|&(query, count)| assert_count(self.gpu, query, count));
    }

    fn area(&mut self) -> Rect {
        let (x, y) = (self.random.i32(0..SIZE), self.random.i32(0..SIZE));
        if self.random.u8(..6) == 0 {
            AREA
        } else {
            rect(x, y, self.random.i32(1..=SIZE - x), self.random.i32(1..=SIZE - y))
        }
    }

    fn color(&mut self) -> Color {
        rgba(self.random.u8(..), self.random.u8(..), self.random.u8(..64), self.random.u8(..))
    }

    fn quad(&mut self) -> Quad {
        let area = self.area();
        let [from, to] =
            [[area.x, area.y], [area.x + area.w, area.y + area.h]].map(|at| at.map(|at| at as f32 / SIZE as f32));
        // Quads take odd sixteenths and clears take even ones, so that rounding never decides a test.
        quad(area).mapped(from, to).color(self.color()).depth(f32::from(2 * self.random.u8(..8) + 1) / 16.0)
    }

    fn unbound_texture(&mut self) -> usize {
        std::iter::repeat_with(|| self.random.usize(..TEXTURES)).find(|index| !self.bound.contains(index)).unwrap()
    }

    fn bind(&mut self, pictures: Vec<usize>, depth: Option<usize>) {
        let targets = Vec::from_iter(pictures.iter().filter_map(|&index| self.textures.get(index).copied()));
        self.gpu.set_targets(&targets, depth.and_then(|index| self.depths[index].0));
        (self.bound, self.bound_depth) = (pictures, depth);
        self.apply_states();
    }

    fn bind_any(&mut self) {
        let (first, with_depth) = (self.random.usize(..3), self.random.bool());
        match self.random.u8(..6) {
            0 => self.bind(vec![BACKBUFFER], Some(2)),
            1 => self.bind(vec![MULTISAMPLED], Some(1)),
            2 => self.bind(vec![FIRST_TARGET + first, FIRST_TARGET + (first + 1) % 3], Some(0)),
            _ => self.bind(vec![FIRST_TARGET + first], with_depth.then_some(0)),
        }
    }

    fn refuse_targets(&mut self) {
        call!(self.gpu, FNA3D_SetRenderTargets, std::ptr::null_mut(), 1, std::ptr::null_mut(), 0, 0);
        log::allow_warnings("renderTargets is null");
        self.gpu.clear(WHITE);
        self.gpu.fill(AREA, WHITE);
        self.bind(self.bound.clone(), self.bound_depth);
    }

    fn clear(&mut self) {
        let (aspects, color) = (self.random.i32(1..8), self.color());
        let (depth, stencil) = (f32::from(self.random.u8(2..=8)) / 8.0, self.random.u8(..3));
        self.gpu.clear_some(aspects, color, depth, stencil.into());
        for &index in self.bound.iter().filter(|_| aspects & CLEAR_COLOR != 0) {
            self.pictures[index] = Picture::filled(SIZE, SIZE, color);
        }
        if let Some(index) = self.bound_depth {
            self.depths[index].1.clear(aspects, depth, stencil);
        }
    }

    fn set_states(&mut self) {
        let test = [Test::Off, Test::Depth, Test::Stencil(self.random.u8(1..6))][self.random.usize(..3)];
        self.states = States {
            additive: self.random.u8(..4) == 0,
            test,
            scissor: (self.random.u8(..4) == 0).then(|| self.area()),
        };
        self.apply_states();
    }

    fn apply_states(&mut self) {
        // Debian 12's lavapipe lets half the samples through just above and to the left of a scissor.
        if self.bound == [MULTISAMPLED] && self.gpu.is_old_lavapipe() {
            self.states.scissor = None;
        }
        self.states.apply(self.gpu);
    }

    fn draw(&mut self, quads: &[Quad], call: impl FnOnce(&Gpu)) {
        // Runs of draws with one texture are the ones that the library merges.
        if self.random.bool() {
            self.sampled = self.random.usize(..TEXTURES);
        }
        // A texture that is also a target gives what it held before the draw.
        let texture = self.pictures[self.sampled].clone();
        self.gpu.set_texture(0, self.textures[self.sampled].texture, POINT);
        self.gpu.apply(self.effect);
        call(self.gpu);
        for &quad in quads {
            let depths = self.bound_depth.map(|index| &mut self.depths[index].1);
            let pixels = shade(quad, &texture, self.states, depths);
            self.bound.iter().for_each(|&index| blend(&mut self.pictures[index], &pixels, self.states.additive));
            self.count(pixels.len() as i32 * if self.bound == [MULTISAMPLED] { 4 } else { 1 });
        }
    }

    fn draw_stored(&mut self) {
        let (stored, first) = (&self.buffers[self.random.usize(..3)], self.random.usize(..SLOTS));
        let quads = Vec::from_iter(stored.quads[first..].iter().map_while(|&quad| quad).take(self.random.usize(1..4)));
        let buffer = stored.buffer;
        if !quads.is_empty() {
            self.draw(&quads, |gpu| gpu.draw_stored(buffer, first, quads.len()));
        }
    }

    fn upload(&mut self) {
        let (index, area) = (self.random.usize(..MULTISAMPLED), self.area());
        let patch = Picture::from_fn(area.w, area.h, |_, _| self.color());
        self.gpu.write(self.textures[index].texture.level(0).area(area), &patch.bytes());
        self.pictures[index].paste(area.x, area.y, &patch);
    }

    fn write_buffer(&mut self) {
        let (index, first) = (self.random.usize(..3), self.random.usize(..SLOTS));
        let slots = first..self.random.usize(first + 1..=SLOTS);
        let quads = Vec::from_iter(slots.clone().map(|_| self.quad()));
        let stored = &mut self.buffers[index];
        let options = match self.random.u8(..3) {
            0 if index > 0 => SetDataOptions::Discard,
            1 if index > 0 && stored.quads[slots.clone()].iter().all(Option::is_none) => SetDataOptions::NoOverwrite,
            _ => SetDataOptions::None,
        };
        if options == SetDataOptions::Discard {
            stored.quads = [None; SLOTS];
        }
        let vertices = Vec::from_iter(quads.iter().map(|&quad| self.gpu.triangles(quad)));
        self.gpu.write_buffer(stored.buffer, first * QUAD_BYTES, &vertices, options);
        slots.zip(quads).for_each(|(slot, quad)| stored.quads[slot] = Some(quad));
    }

    fn count(&mut self, samples: i32) {
        if let Some((_, count)) = &mut self.open_query {
            *count += samples;
        }
    }

    fn toggle_query(&mut self) {
        if let Some((query, count)) = self.open_query.take() {
            call!(self.gpu, FNA3D_QueryEnd, query.raw);
            return self.ended_queries.push((query, count));
        }
        let reused = if self.random.u8(..4) == 0 { self.ended_queries.pop() } else { None };
        let query = reused.map_or_else(|| self.gpu.query(), |(query, _)| query);
        call!(self.gpu, FNA3D_QueryBegin, query.raw);
        self.open_query = Some((query, 0));
    }

    fn replace(&mut self) {
        if self.random.bool() {
            let index = self.unbound_texture();
            self.gpu.dispose_target(self.textures[index]);
            self.textures[index] = new_texture(self.gpu, index);
            self.pictures[index] = Picture::filled(SIZE, SIZE, CLEAR);
        } else {
            let index = self.random.usize(..3);
            self.gpu.dispose_buffer(self.buffers[index].buffer);
            self.buffers[index] = new_buffer(self.gpu, index);
        }
    }

    fn snapshot(&mut self) {
        if self.snapshots.len() as i32 == ALBUM_COLUMNS * ALBUM_COLUMNS {
            return;
        }
        let index = self.random.usize(..TEXTURES);
        self.gpu.set_targets(&[self.album], None);
        States::default().apply(self.gpu);
        self.gpu.show(album_place(self.snapshots.len()), self.textures[index].texture);
        self.count(SIZE * SIZE);
        self.snapshots.push(self.pictures[index].clone());
        self.bind(self.bound.clone(), self.bound_depth);
    }

    fn read(&mut self) {
        match self.random.u8(..4) {
            0 => self.check_picture(BACKBUFFER),
            1 => {
                let index = self.unbound_texture();
                self.check_picture(index);
            }
            2 => {
                let (stored, slot) = (&self.buffers[self.random.usize(..3)], self.random.usize(..SLOTS));
                let bytes = self.gpu.read_buffer(stored.buffer, slot * QUAD_BYTES, QUAD_BYTES);
                assert!(stored.quads[slot].is_none_or(|quad| bytes == bytemuck::bytes_of(&self.gpu.triangles(quad))));
            }
            _ => {
                for (query, count) in self.ended_queries.drain(..) {
                    assert_count(self.gpu, query, count);
                    call!(self.gpu, FNA3D_AddDisposeQuery, query.raw);
                }
            }
        }
    }

    fn check_picture(&self, index: usize) {
        let picture =
            self.textures.get(index).map_or_else(|| self.gpu.backbuffer(), |&target| self.gpu.picture(target));
        picture.assert_near(&self.pictures[index], EXACT, format_args!("picture {index}"));
    }
}

/// The device goes on to the next sequence, also after a failure.
impl Drop for Player<'_> {
    fn drop(&mut self) {
        if self.open_query.is_some() {
            self.toggle_query();
        }
        self.gpu.bind_backbuffer();
    }
}

fn new_texture(gpu: &Gpu, index: usize) -> Target {
    let texture =
        gpu.create_texture(TextureKind::Flat, SurfaceFormat::Color, [SIZE, SIZE, 1], 1, index >= FIRST_TARGET);
    gpu.target_of(texture, if index == MULTISAMPLED { 4 } else { 0 })
}

/// The first is static, and the others are dynamic.
fn new_buffer(gpu: &Gpu, index: usize) -> Stored {
    Stored { buffer: gpu.vertex_buffer(index > 0, SLOTS * QUAD_BYTES), quads: [None; SLOTS] }
}

fn album_place(index: usize) -> Rect {
    rect(index as i32 % ALBUM_COLUMNS * SIZE, index as i32 / ALBUM_COLUMNS * SIZE, SIZE, SIZE)
}
