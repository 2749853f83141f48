//! Writes a PNG that is never larger than FNA3D's, by making the same choices: each row's filter by the heuristic that the
//! PNG specification suggests, and then miniz's search at level 8, of which yazi is a port. Every other setting that was
//! tried loses on some ordinary picture.

use std::ptr;
use std::sync::Mutex;

use lodepng::ChunksIter;

use super::error::Error;
use super::memory::check_available;
use crate::log::lock;

const LEVEL: u8 = 8;
const SIGNATURE_BYTES: usize = 8;
/// The filters find zeros to the left of a row.
const MARGIN: [u8; 4] = [0; 4];
/// Filters are tried on this much of the picture at a time, so that the trials stay in the cache.
const BAND_BYTES: usize = 32 << 10;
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
    let rows = filter(rgba, width as usize)?;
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
    // Vectors that double hold the rows up to four times, and the eight long rows of a band up to six times.
    let (rows, long_row) = ((width * 4 + 1) * height, width * 4 + 2 * BAND_BYTES as u64);
    check_available(rows * 4 + long_row * 8 * 6)?;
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
fn filter(rgba: &[u8], width: usize) -> Result<Vec<u8>, lodepng::Error> {
    let (pitch, stride) = (width * 4, MARGIN.len() + width * 4);
    let mut filtered = Vec::with_capacity(rgba.len() + rgba.len() / pitch);
    // The row above a band and then the band's own rows, each after a margin.
    let mut rows = Vec::with_capacity(2 * (stride + rgba.len().min(BAND_BYTES)));
    rows.resize(stride, 0);
    for band in rgba.chunks(BAND_BYTES.next_multiple_of(pitch)) {
        rows.drain(..rows.len() - stride);
        for row in band.chunks_exact(pitch) {
            rows.extend_from_slice(&MARGIN);
            rows.extend_from_slice(row);
        }
        // The encoder has a cost for each row, so it gets the band as one long row, once for each filter.
        let (above, band) = (&rows[..rows.len() - stride], &rows[stride..]);
        let long_rows = [band, band, above, band, above, band, above, band];
        let file = filter_only(&long_rows.concat(), band.len() / 4, [0, 1, 0, 2, 0, 3, 0, 4])?;
        let mut chunks = ChunksIter::new(&file[SIGNATURE_BYTES..]).flatten();
        let data = chunks.find(|chunk| chunk.is_type(b"IDAT")).map_or(&[][..], |chunk| chunk.data());
        let trials = [0, 1, 3, 5, 7].map(|y| data[y * (1 + band.len())..].split_at(1));
        for start in (MARGIN.len()..band.len()).step_by(stride) {
            let candidates = trials.iter().map(|(number, trial)| (number[0], &trial[start..start + pitch]));
            let (number, row) = candidates.min_by_key(|(_, row)| sum_of_magnitudes(row)).unwrap_or_default();
            filtered.push(number);
            filtered.extend_from_slice(row);
        }
    }
    Ok(filtered)
}

/// A file whose compressor only copies, so that it has the filtered rows, each after its filter's number.
fn filter_only(rgba: &[u8], width: usize, filters: [u8; 8]) -> Result<Vec<u8>, lodepng::Error> {
    let mut encoder = lodepng::Encoder::new();
    encoder.set_auto_convert(false);
    encoder.set_predefined_filters(filters);
    encoder.set_custom_zlib(Some(|rows, file, _| Ok(file.write_all(rows)?)), ptr::null());
    encoder.encode(rgba, width, filters.len())
}

fn sum_of_magnitudes(bytes: &[u8]) -> u64 {
    // Narrow sums take fewer vector instructions.
    let sum = |part: &[u8]| part.iter().map(|byte| u16::from(byte.cast_signed().unsigned_abs())).sum::<u16>();
    bytes.chunks(256).map(|part| u64::from(sum(part))).sum()
}
