//! The calls that carry data to the library, or back.

use std::ffi::c_void;

use FNA3D::trace::{Call, MAX_DATA_BYTES, VertexSpan};
use anyhow::{Result, ensure};

use super::Player;
use super::dispatch::export;

impl Player {
    #[inline]
    pub(super) fn transfer(&mut self, call: Call) -> Result<()> {
        let lend = |data: &[u8]| (data.as_ptr().cast_mut().cast::<c_void>(), data.len() as i32);
        match call {
            Call::SetTextureData2D { texture, area: [x, y, w, h], level, data } => {
                let (data, length) = lend(data);
                export!(self.FNA3D_SetTextureData2D(self.handle(texture), x, y, w, h, level, data, length));
            }
            Call::SetTextureData3D { texture, volume: [x, y, z, w, h, d], level, data } => {
                let (data, length) = lend(data);
                export!(self.FNA3D_SetTextureData3D(self.handle(texture), x, y, z, w, h, d, level, data, length));
            }
            Call::SetTextureDataCube { texture, area: [x, y, w, h], face, level, data } => {
                let (data, length) = lend(data);
                export!(self.FNA3D_SetTextureDataCube(self.handle(texture), x, y, w, h, face, level, data, length));
            }
            Call::SetTextureDataYUV { y, u, v, sizes: [y_w, y_h, uv_w, uv_h], data } => {
                let ([y, u, v], (data, length)) = ([y, u, v].map(|plane| self.handle(plane)), lend(data));
                export!(self.FNA3D_SetTextureDataYUV(y, u, v, y_w, y_h, uv_w, uv_h, data, length));
            }
            Call::SetVertexBufferData { buffer, span, options, data } => {
                ensure!(span.packed_bytes() <= data.len() as i64, "its vertices are larger than their stride");
                let VertexSpan {
                    offset_in_bytes: offset,
                    element_count: count,
                    element_size_in_bytes: size,
                    vertex_stride: stride,
                } = span;
                let (buffer, data) = (self.handle(buffer), lend(data).0);
                export!(self.FNA3D_SetVertexBufferData(buffer, offset, data, count, size, stride, options));
            }
            Call::SetIndexBufferData { buffer, offset_in_bytes, options, data, .. } => {
                let (data, length) = lend(data);
                export!(self.FNA3D_SetIndexBufferData(self.handle(buffer), offset_in_bytes, data, length, options));
            }
            Call::ReadBackbuffer { area: [x, y, w, h], data_length } => {
                let data = self.room(data_length.into())?;
                export!(self.FNA3D_ReadBackbuffer(x, y, w, h, data, data_length));
            }
            Call::GetTextureData2D { texture, area: [x, y, w, h], level, data_length } => {
                let (texture, data) = (self.handle(texture), self.room(data_length.into())?);
                export!(self.FNA3D_GetTextureData2D(texture, x, y, w, h, level, data, data_length));
            }
            Call::GetTextureData3D { texture, volume: [x, y, z, w, h, d], level, data_length } => {
                let (texture, data) = (self.handle(texture), self.room(data_length.into())?);
                export!(self.FNA3D_GetTextureData3D(texture, x, y, z, w, h, d, level, data, data_length));
            }
            Call::GetTextureDataCube { texture, area: [x, y, w, h], face, level, data_length } => {
                let (texture, data) = (self.handle(texture), self.room(data_length.into())?);
                export!(self.FNA3D_GetTextureDataCube(texture, x, y, w, h, face, level, data, data_length));
            }
            Call::GetVertexBufferData { buffer, span } => {
                let VertexSpan {
                    offset_in_bytes: offset,
                    element_count: count,
                    element_size_in_bytes: size,
                    vertex_stride: stride,
                } = span;
                let data = self.room(span.packed_bytes().max(span.stored_bytes()))?;
                export!(self.FNA3D_GetVertexBufferData(self.handle(buffer), offset, data, count, size, stride));
            }
            Call::GetIndexBufferData { buffer, offset_in_bytes, data_length } => {
                let data = self.room(data_length.into())?;
                export!(self.FNA3D_GetIndexBufferData(self.handle(buffer), offset_in_bytes, data, data_length));
            }
            _ => unreachable!("a device is created and destroyed with its player"),
        }
        Ok(())
    }

    fn room(&mut self, length: i64) -> Result<*mut c_void> {
        ensure!(length <= MAX_DATA_BYTES as i64, "it reads {length} bytes, and the limit is {MAX_DATA_BYTES}");
        self.read_back = vec![0; length.max(0) as usize];
        Ok(self.read_back.as_mut_ptr().cast())
    }
}
