//! Writes a PNG that is never larger than FNA3D's, by making the same choices: each row's filter by the heuristic that the
//! PNG specification suggests, and then miniz at level 8. Every other setting that was tried loses on some ordinary picture.

use std::io::Write;
use std::ptr;

use lodepng::{ChunksIter, CompressSettings, Encoder};
use miniz_oxide::deflate::core::{self as miniz, CompressorOxide, TDEFLFlush, TDEFLStatus};

use super::error::Error;
use super::memory::check_available;

const FILTERS: u8 = 5;
const LEVEL: i32 = 8;
const WINDOW_BITS: i32 = 15;
const SIGNATURE_BYTES: usize = 8;
/// lodepng's code for a failed allocation.
const NO_MEMORY: u32 = 83;

type Compress = fn(&[u8], &mut dyn Write, &CompressSettings) -> Result<(), lodepng::Error>;

/// The file is always RGBA8, as XNA's are.
pub fn png_file(rgba: &[u8], size @ [width, height]: [u32; 2]) -> Result<Vec<u8>, Error> {
    // The filtered rows and the file are each collected in a vector that doubles.
    check_available((rgba.len() as u64 + u64::from(height) * 8) * 4 + u64::from(width) * 8)?;
    Ok(encode(rgba, size, best_filters(rgba, size)?, deflate)?)
}

/// For each row, the first filter with the least sum of absolute values. The libraries' own heuristics treat ties and
/// unfiltered rows otherwise, and give larger files for about half of games' pictures.
fn best_filters(rgba: &[u8], size: [u32; 2]) -> Result<Vec<u8>, lodepng::Error> {
    let [width, height] = size.map(|side| side as usize);
    let mut best = vec![(u64::MAX, 0); height];
    for filter in 0..FILTERS {
        // With a compressor that only copies, the file has the filtered rows, each after its filter's number.
        let trial = encode(rgba, size, vec![filter; height], |rows, file, _| Ok(file.write_all(rows)?))?;
        let mut chunks = ChunksIter::new(&trial[SIGNATURE_BYTES..]).flatten();
        let rows = chunks.find(|chunk| chunk.is_type(b"IDAT")).map_or(&[][..], |chunk| chunk.data());
        for (best, row) in best.iter_mut().zip(rows.chunks_exact(1 + width * 4)) {
            *best = (sum_of_magnitudes(&row[1..]), filter).min(*best);
        }
    }
    Ok(best.into_iter().map(|(_, filter)| filter).collect())
}

fn sum_of_magnitudes(bytes: &[u8]) -> u64 {
    // Narrow sums take fewer vector instructions.
    let sum = |part: &[u8]| part.iter().map(|byte| u16::from(byte.cast_signed().unsigned_abs())).sum::<u16>();
    bytes.chunks(256).map(|part| u64::from(sum(part))).sum()
}

fn encode(rgba: &[u8], size: [u32; 2], filters: Vec<u8>, compress: Compress) -> Result<Vec<u8>, lodepng::Error> {
    let mut encoder = Encoder::new();
    encoder.set_auto_convert(false);
    encoder.set_predefined_filters(filters);
    encoder.set_custom_zlib(Some(compress), ptr::null());
    encoder.encode(rgba, size[0] as usize, size[1] as usize)
}

fn deflate(rows: &[u8], file: &mut dyn Write, _: &CompressSettings) -> Result<(), lodepng::Error> {
    let mut compressor = CompressorOxide::new(miniz::create_comp_flags_from_zip_params(LEVEL, WINDOW_BITS, 0));
    let write = |bytes: &[u8]| file.write_all(bytes).is_ok();
    match miniz::compress_to_output(&mut compressor, rows, TDEFLFlush::Finish, write) {
        (TDEFLStatus::Done, _) => Ok(()),
        _ => Err(lodepng::Error::new(NO_MEMORY)),
    }
}
