//! Works out which pixels a quad changes and which it replaces, with the state of its draw.

use super::axis::{Axis, MAX_PIXEL};
use crate::device::Device;
use crate::device::sprite_layout::{Quad, Vertex};
use crate::recorder::{Draw, ImageCopy, Sprite};
use crate::xna::{Rect, TextureFilter, TextureKind};

/// Gives the quad's two axes if it is upright and between the depth planes, and whether it is clockwise.
fn place(quad: &Quad, [x, y, z, w]: [&[f32; 4]; 4], viewport: Rect) -> Option<([Axis; 2], bool)> {
    let [top_left, top_right, bottom_left, bottom_right] = quad;
    let is_upright = (x[1], x[2], y[0], y[2], *w) == (0.0, 0.0, 0.0, 0.0, [0.0, 0.0, 0.0, 1.0]);
    let shares = |axis: usize, a: &Vertex, b: &Vertex| {
        (a.position[axis], a.coordinate[axis]) == (b.position[axis], b.coordinate[axis])
    };
    let is_rectangle = shares(0, top_left, bottom_left)
        && shares(0, top_right, bottom_right)
        && shares(1, top_left, top_right)
        && shares(1, bottom_left, bottom_right);
    let times = |row: &[f32; 4], [x, y, z]: [f32; 3]| f64::from(row[0] * x + row[1] * y + row[2] * z + row[3]);
    // A depth that rounding could take across a plane is not relied on.
    let is_exact = (z[0], z[1], z[3]) == (0.0, 0.0, 0.0) && z[2].abs() == 1.0;
    let depths = if is_exact { 0.0..=1.0 } else { 0.001..=0.999 };
    let is_unclipped = quad.iter().all(|vertex| depths.contains(&times(z, vertex.position)));

    let corners = [top_left, bottom_right];
    let xs = corners.map(|it| f64::from(viewport.x) + (1.0 + times(x, it.position)) * f64::from(viewport.w) / 2.0);
    let ys = corners.map(|it| f64::from(viewport.y) + (1.0 - times(y, it.position)) * f64::from(viewport.h) / 2.0);
    let [us, vs] = [0, 1].map(|axis| corners.map(|it| f64::from(it.coordinate[axis])));
    // With larger terms, single precision would lose more than an edge's tolerance.
    let is_precise = x[3].abs().max(y[3].abs()) <= 8.0;
    let is_near = [xs, ys, us, vs].as_flattened().iter().all(|value| value.abs() <= MAX_PIXEL);
    let is_clockwise = (xs[0] < xs[1]) == (ys[0] < ys[1]);
    (is_upright && is_rectangle && is_unclipped && is_precise && is_near)
        .then_some(([Axis::new(xs, us), Axis::new(ys, vs)], is_clockwise))
}

impl Device {
    /// Gives `None` if the draw does more than write colours to one plain target, or if we cannot tell where it does.
    pub(super) fn describe_sprite(&self, quad: &Quad, draw: Draw) -> Option<Sprite> {
        let (state, pixel_shader) = (&self.state, self.programs.pixel_shader()?);
        let (blend, rasterizer, viewport) = (state.blend(), state.rasterizer(), state.viewport().area);
        let format = self.targets.single_format().filter(|format| format.is_unorm8_with_alpha())?;
        let (axes, is_clockwise) = place(quad, self.programs.sprite_transform()?, viewport)?;
        let (depth, stencil) = state.tests();
        if depth.test
            || stencil.test
            || self.recorder.open_query().is_some()
            || !self.has_exact_edges()
            || rasterizer.cull.culls(is_clockwise)
        {
            return None;
        }
        let scissor = state.scissor_for(self.recorder.targets().size);
        let touched = Rect::from_spans(axes.map(|axis| axis.touched())).intersection(&viewport).intersection(&scissor);
        let mut visible = touched;
        let writes_all = self.keeps_every_sample() && self.writes_every_channel(0);
        let covered = if writes_all { Rect::from_spans(axes.map(|axis| axis.covered())) } else { Rect::default() };
        let (mut opaque, mut copy) = (if blend.is_enabled() { Rect::default() } else { covered }, None);

        let (texture, sampler) = state.pixel_sampler(0);
        if let Some(texture) = self.textures.find(texture).filter(|it| it.shape.kind == TextureKind::Flat)
            && pixel_shader.facts().only_tints_texture
        {
            let size = [texture.shape.size[0], texture.shape.size[1]];
            if texture.opacity.is_some() || texture.drawn.is_some() {
                let [across, down] = [0, 1].map(|at| axes[at].sampling(size[at], sampler.address[at]));
                let sampled = [across.texels(), down.texels()];
                if blend.ignores_zero() {
                    let texels = match &texture.opacity {
                        Some(opacity) => opacity.visible_within(&sampled),
                        None => texture.drawn.and_then(|drawn| drawn.within(&sampled)),
                    };
                    let pixels =
                        |[xs, ys]: [_; 2]| Rect::from_spans([across.pixels_touching(&xs), down.pixels_touching(&ys)]);
                    visible = visible.intersection(&texels.map_or(Rect::default(), pixels));
                }
                if let Some(opacity) = &texture.opacity
                    && blend.is_enabled()
                    && blend.opaque_source_replaces()
                    && quad.iter().all(|it| it.color[3] == 255)
                {
                    let lines = down.pixels_within(&opacity.opaque_within(&sampled));
                    opaque = covered.intersection(&Rect::from_spans([axes[0].covered(), lines]));
                }
            }
            let target_size = self.recorder.targets().size;
            let is_exact = |at: usize| {
                let is_enlarged = sampler.filter == TextureFilter::Point && target_size[at].is_multiple_of(size[at]);
                axes[at].spans(target_size[at]) && (size[at] == target_size[at] || is_enlarged)
            };
            let is_plain =
                (texture.format, texture.shape.levels, self.targets.samples()) == (format, 1, 1) && texture.is_target;
            if is_plain && is_exact(0) && is_exact(1) && quad.iter().all(|vertex| vertex.color == [255; 4]) {
                copy = Some(ImageCopy { from: texture.image, is_enlarged: size != target_size });
            }
        }
        let (covered, opaque) = (covered.intersection(&visible), opaque.intersection(&visible));
        Some(Sprite {
            draw,
            scissor,
            blend,
            touched,
            visible,
            covered,
            opaque,
            copy,
            drawn: touched,
            unblended: Rect::default(),
        })
    }
}
