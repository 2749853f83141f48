//! Takes the compiled effect out of an XNB content file of XNA 3 or 4.

use std::panic;

use FNA3D::effect::MAX_BYTES;
use anyhow::{Context, Result, anyhow, bail, ensure};
use lzxd::{Lzxd, MAX_CHUNK_SIZE, WindowSize};

pub const MAGIC: &[u8] = b"XNB";
const LZX: u8 = 0x80;
const LZ4: u8 = 0x40;

pub fn effect(file: &[u8]) -> Result<Vec<u8>> {
    let mut file = Cursor(file);
    let [_, _, _, _platform, version, flags, _, _, _, _] = file.array()?;
    ensure!((3..=5).contains(&version), "XNB version {version} is not from XNA 3 or 4");
    ensure!(flags & LZ4 == 0, "this XNB file has MonoGame's LZ4 compression; build the content with XNA's pipeline");
    if flags & LZX == 0 {
        return primary_asset(file);
    }
    let length = file.length()?;
    ensure!(length <= MAX_BYTES, "the XNB file unpacks to {length} bytes, and an effect has at most {MAX_BYTES}");
    // The decoder asserts on some damage.
    let body = panic::catch_unwind(|| decompress(file, length)).unwrap_or_else(|_| Err(anyhow!("a block is empty")));
    primary_asset(Cursor(&body.context("the XNB file's compressed data is damaged")?))
}

fn decompress(mut frames: Cursor, length: usize) -> Result<Vec<u8>> {
    let (mut decoder, mut body) = (Lzxd::new(WindowSize::KB64), Vec::new());
    while body.len() < length {
        // A frame that unpacks to less than the most starts with a mark and its size.
        let unpacked = if frames.0.first() == Some(&0xFF) {
            let [_, high, low] = frames.array()?;
            u16::from_be_bytes([high, low]).into()
        } else {
            MAX_CHUNK_SIZE
        };
        let packed = u16::from_be_bytes(frames.array()?).into();
        ensure!(packed > 0 && (1..=MAX_CHUNK_SIZE).contains(&unpacked), "a frame has an impossible size");
        body.extend(decoder.decompress_next(frames.take(packed)?, unpacked)?);
    }
    Ok(body)
}

fn primary_asset(mut body: Cursor) -> Result<Vec<u8>> {
    let mut readers = Vec::new();
    for _ in 0..body.varint()? {
        let length = body.varint()?;
        readers.push(body.take(length)?);
        let _version = body.length()?;
    }
    let _shared_resources = body.varint()?;
    let reader = body.varint()?.checked_sub(1).and_then(|index| readers.get(index));
    // `Namespace.Class, Assembly, ...`, with a backquote after a generic class.
    let reader = String::from_utf8_lossy(reader.context("the XNB file holds nothing")?);
    let class = reader.split([',', '`']).next().and_then(|path| path.rsplit('.').next()).unwrap_or_default();
    if class != "EffectReader" {
        bail!("the XNB file holds no compiled effect: its content is for {}", class.escape_debug());
    }
    let length = body.length()?;
    Ok(body.take(length)?.to_vec())
}

#[derive(Clone, Copy)]
struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        self.0.split_off(..length).context("the XNB file is cut short")
    }

    fn array<const LENGTH: usize>(&mut self) -> Result<[u8; LENGTH]> {
        Ok(self.take(LENGTH)?.try_into()?)
    }

    fn length(&mut self) -> Result<usize> {
        Ok(u32::from_le_bytes(self.array()?) as usize)
    }

    /// Seven bits a byte, lowest first.
    fn varint(&mut self) -> Result<usize> {
        let mut number = 0;
        for shift in (0..32).step_by(7) {
            let [byte] = self.array()?;
            number |= usize::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        bail!("the XNB file is damaged: a number has no end")
    }
}
