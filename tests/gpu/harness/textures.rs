//! Textures and their data.

use super::*;

/// What output arrays hold before the library fills them.
pub const UNWRITTEN: u8 = 0xCD;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Texture {
    pub raw: *mut FNA3D_Texture,
    pub kind: TextureKind,
    pub format: SurfaceFormat,
    pub size: [i32; 3],
    pub levels: i32,
}

/// A box of texels in one level of one face.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub texture: Texture,
    pub face: i32,
    pub level: i32,
    pub origin: [i32; 3],
    pub size: [i32; 3],
}

impl Texture {
    pub const NULL: Self = Self {
        raw: std::ptr::null_mut(),
        kind: TextureKind::Flat,
        format: SurfaceFormat::Color,
        size: [1; 3],
        levels: 1,
    };

    pub fn level(self, level: i32) -> Part {
        Part { texture: self, face: 0, level, origin: [0; 3], size: self.size.map(|side| (side >> level).max(1)) }
    }

    /// Every level of every face.
    pub fn parts(self) -> impl Iterator<Item = Part> {
        let faces = if self.kind == TextureKind::Cube { 6 } else { 1 };
        (0..faces).flat_map(move |face| (0..self.levels).map(move |level| self.level(level).face(face)))
    }
}

impl From<Texture> for Part {
    fn from(texture: Texture) -> Self {
        texture.level(0)
    }
}

impl Part {
    pub fn face(self, face: i32) -> Self {
        Self { face, ..self }
    }

    pub fn area(self, Rect { x, y, w, h }: Rect) -> Self {
        Self { origin: [x, y, self.origin[2]], size: [w, h, self.size[2]], ..self }
    }

    pub fn length(self) -> usize {
        texels::length(self.texture.format, self.size)
    }
}

/// Calls whichever of three exports suits the part's texture.
macro_rules! transfer {
    ($gpu:expr, $part:expr, $data:expr, $length:expr, $flat:ident, $cube:ident, $volume:ident) => {{
        let Part { texture: Texture { raw, kind, .. }, face, level, origin: [x, y, z], size: [w, h, d] } = $part;
        let (data, length) = ($data, $length as i32);
        match kind {
            TextureKind::Flat => call!($gpu, $flat, raw, x, y, w, h, level, data, length),
            TextureKind::Cube => call!($gpu, $cube, raw, x, y, w, h, face, level, data, length),
            TextureKind::Volume => call!($gpu, $volume, raw, x, y, z, w, h, d, level, data, length),
        }
    }};
}

impl Gpu {
    /// The handle is null if the library refuses.
    pub fn create_texture(
        &self,
        kind: TextureKind,
        format: SurfaceFormat,
        size: [i32; 3],
        levels: i32,
        target: bool,
    ) -> Texture {
        let ([w, h, d], number) = (size, format as i32);
        let raw = match kind {
            TextureKind::Flat => call!(self, FNA3D_CreateTexture2D, number, w, h, levels, target.into()),
            TextureKind::Cube => call!(self, FNA3D_CreateTextureCube, number, w, levels, target.into()),
            TextureKind::Volume => call!(self, FNA3D_CreateTexture3D, number, w, h, d, levels),
        };
        Texture { raw, kind, format, size, levels }
    }

    /// A `Color` texture with one level and no data.
    pub fn texture(&self, width: i32, height: i32) -> Texture {
        self.create_texture(TextureKind::Flat, SurfaceFormat::Color, [width, height, 1], 1, false)
    }

    pub fn texture_of(&self, picture: &Picture) -> Texture {
        let texture = self.texture(picture.width, picture.height);
        self.write(texture, &picture.bytes());
        texture
    }

    /// One texel.
    pub fn solid_texture(&self, color: Color) -> Texture {
        self.texture_of(&Picture::filled(1, 1, color))
    }

    pub fn dispose_texture(&self, texture: Texture) {
        call!(self, FNA3D_AddDisposeTexture, texture.raw);
    }

    pub fn write(&self, part: impl Into<Part>, bytes: &[u8]) {
        transfer!(
            self,
            part.into(),
            input(bytes),
            bytes.len(),
            FNA3D_SetTextureData2D,
            FNA3D_SetTextureDataCube,
            FNA3D_SetTextureData3D
        );
    }

    /// Fills part of a `Color` texture.
    pub fn write_color(&self, part: impl Into<Part>, color: Color) {
        let part = part.into();
        self.write(part, &bytes_of(color).repeat(part.length() / 4));
    }

    pub fn read_into(&self, part: impl Into<Part>, bytes: &mut [u8]) {
        transfer!(
            self,
            part.into(),
            bytes.as_mut_ptr().cast(),
            bytes.len(),
            FNA3D_GetTextureData2D,
            FNA3D_GetTextureDataCube,
            FNA3D_GetTextureData3D
        );
    }

    pub fn start_read(&self, texture: Texture, Rect { x, y, w, h }: Rect, layer: i32, level: i32) -> *mut FNAVK_Read {
        call!(self, FNAVK_StartTextureRead, texture.raw, x, y, w, h, layer, level)
    }

    pub fn fetch_read(&self, read: *mut FNAVK_Read) -> Vec<u8> {
        let mut bytes = vec![0u8; 1 << 16];
        let length = call!(self, FNAVK_FetchRead, read, bytes.as_mut_ptr().cast(), bytes.len() as i32);
        bytes[..length as usize].to_vec()
    }

    pub fn read(&self, part: impl Into<Part>) -> Vec<u8> {
        let part = part.into();
        let mut bytes = vec![UNWRITTEN; part.length()];
        self.read_into(part, &mut bytes);
        bytes
    }

    pub fn picture(&self, part: impl Into<Part>) -> Picture {
        let part = part.into();
        Picture::decode(part.texture.format, [part.size[0], part.size[1]], &self.read(part))
    }
}
