//! Writes a PNG that is never larger than FNA3D's, by making the same choices: each row's filter by the heuristic that the
//! PNG specification suggests, and then miniz's search at level 8, of which yazi is a port. Every other setting that was
//! tried loses on some ordinary picture.

use std::sync::Mutex;

use super::error::Error;
use super::memory::check_available;
use crate::log::lock;

const LEVEL: u8 = 8;
const FILTERS: usize = 5;
/// The filters find a pixel of zeros to the left of a row.
const MARGIN: usize = 4;
/// A picture up to this size reuses a compressor, as clearing its tables would take longer than all the rest. A larger one
/// would lose more by stepping over what earlier pictures left in them.
const SMALL_BYTES: usize = 1 << 10;

/// The compressor of the last small picture.
static SPARE: Mutex<Option<Box<yazi::Encoder>>> = Mutex::new(None);

/// The file is always RGBA8, as XNA's are.
pub fn png_file(rgba: &[u8], size @ [width, _]: [u32; 2]) -> Result<Vec<u8>, Error> {
    let is_small = rgba.len() <= SMALL_BYTES;
    let spare = if is_small { lock(&SPARE).take() } else { None };
    let mut compressor = spare.map_or_else(|| compressor(size), Ok)?;
    let rows = filter(rgba, width as usize);
    let mut compressed = Vec::with_capacity(rows.len() + 64);
    let mut stream = compressor.stream_into_vec(&mut compressed);
    stream.write(&rows).and(stream.finish()).map_err(Error::Compression)?;
    if is_small {
        *lock(&SPARE) = Some(compressor);
    }
    Ok(wrap(&compressed, size)?)
}

/// Also checks for the memory that the whole job needs. A small picture with a spare compressor needs a few pages.
fn compressor(size: [u32; 2]) -> Result<Box<yazi::Encoder>, Error> {
    let [width, height] = size.map(u64::from);
    // Vectors that double hold the rows up to four times.
    check_available((width * 4 + 1) * (height * 4 + 2 + FILTERS as u64))?;
    let mut compressor = yazi::Encoder::boxed();
    compressor.set_format(yazi::Format::Zlib);
    compressor.set_level(yazi::CompressionLevel::Specific(LEVEL));
    Ok(compressor)
}

fn wrap(compressed: &[u8], [width, height]: [u32; 2]) -> Result<Vec<u8>, png::EncodingError> {
    let mut file = Vec::with_capacity(compressed.len() + 64);
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_chunk(png::chunk::IDAT, compressed)?;
    writer.finish()?;
    Ok(file)
}

/// Gives each row the first filter with the least sum of absolute values. The libraries' own heuristics treat ties and
/// unfiltered rows otherwise, and give larger files for about half of games' pictures.
fn filter(rgba: &[u8], width: usize) -> Vec<u8> {
    let pitch = width * 4;
    let mut filtered = Vec::with_capacity(rgba.len() + rgba.len() / pitch);
    let mut room = vec![0; 2 * (MARGIN + pitch) + FILTERS * pitch];
    let (rows, trials) = room.split_at_mut(2 * (MARGIN + pitch));
    let (mut above, mut row) = rows.split_at_mut(MARGIN + pitch);
    for pixels in rgba.chunks_exact(pitch) {
        row[MARGIN..].copy_from_slice(pixels);
        subtract(trials, row, above, |_, _, _| 0);
        subtract(&mut trials[pitch..], row, above, |left, _, _| left);
        subtract(&mut trials[2 * pitch..], row, above, |_, up, _| up);
        subtract(&mut trials[3 * pitch..], row, above, |left, up, _| left.midpoint(up));
        subtract(&mut trials[4 * pitch..], row, above, paeth);
        let numbered = (0..).zip(trials.chunks_exact(pitch));
        let (number, best) = numbered.min_by_key(|(_, trial)| sum_of_magnitudes(trial)).unwrap_or_default();
        filtered.push(number);
        filtered.extend_from_slice(best);
        (above, row) = (row, above);
    }
    filtered
}

/// Writes how far each byte of a row is from what its neighbours predict. Both rows start with a margin.
fn subtract(trial: &mut [u8], row: &[u8], above: &[u8], predict: impl Fn(u8, u8, u8) -> u8) {
    let neighbours = row.iter().zip(&above[MARGIN..]).zip(above);
    for ((difference, byte), ((&left, &up), &corner)) in trial.iter_mut().zip(&row[MARGIN..]).zip(neighbours) {
        *difference = byte.wrapping_sub(predict(left, up, corner));
    }
}

fn paeth(left: u8, up: u8, corner: u8) -> u8 {
    let guess = i16::from(left) + i16::from(up) - i16::from(corner);
    let nearer = |a: u8, b: u8| if guess.abs_diff(b.into()) < guess.abs_diff(a.into()) { b } else { a };
    nearer(nearer(left, up), corner)
}

fn sum_of_magnitudes(bytes: &[u8]) -> u64 {
    // Narrow sums take fewer vector instructions.
    let sum = |part: &[u8]| part.iter().map(|byte| u16::from(byte.cast_signed().unsigned_abs())).sum::<u16>();
    bytes.chunks(256).map(|part| u64::from(sum(part))).sum()
}
