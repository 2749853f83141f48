//! What can be proved of a shader that lets the CPU tell which pixels a quad will draw.

use super::Shader;
use super::position::Position;
use super::sprite;

pub struct Facts {
    /// For a vertex shader that multiplies the position by a matrix and passes the first colour and texture coordinate
    /// on, the word of the constant block at which the row for each of x, y, z and w starts.
    pub sprite_transform: Option<[usize; 4]>,
    pub position: Option<Position>,
    /// A pixel shader gives just its first texture times its colour.
    pub only_tints_texture: bool,
    pub can_discard: bool,
}

impl Facts {
    pub fn of(shader: &Shader) -> Self {
        let registers = shader.follow().unwrap_or_default();
        Self {
            sprite_transform: sprite::transform(shader, &registers),
            position: Position::of(shader, &registers),
            only_tints_texture: sprite::only_tints_texture(&registers),
            can_discard: shader.can_discard(),
        }
    }
}
