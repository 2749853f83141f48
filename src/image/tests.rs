use super::*;

const RED: Rgba<u8> = Rgba([255, 0, 0, 255]);
const BLUE: Rgba<u8> = Rgba([0, 0, 255, 255]);

fn file(picture: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    picture.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

fn refusal(file: &[u8]) -> String {
    decode(file, None).unwrap_err().to_string()
}

#[test]
fn lossless_formats_keep_straight_alpha_and_lose_invisible_colour() {
    let source = RgbaImage::from_raw(3, 1, vec![200, 100, 50, 128, 9, 8, 7, 0, 1, 2, 3, 255]).unwrap();
    for format in [ImageFormat::Png, ImageFormat::Tga, ImageFormat::Qoi] {
        let decoded = decode(&file(source.clone(), format), None).unwrap();
        assert_eq!(*decoded, [200, 100, 50, 128, 0, 0, 0, 0, 1, 2, 3, 255], "{format:?}");
    }
}

#[test]
fn gif_and_grey_png_become_rgba() {
    let source = RgbaImage::from_fn(2, 2, |x, _| if x == 0 { RED } else { BLUE });
    assert_eq!(decode(&file(source.clone(), ImageFormat::Gif), None).unwrap(), source);
    let grey = ImageBuffer::from_pixel(1, 1, image::Luma([0x8080u16]));
    assert_eq!(*decode(&file(grey, ImageFormat::Png), None).unwrap(), [128, 128, 128, 255]);
}

#[test]
fn a_bottom_up_tga_is_turned_over() {
    let file = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 2, 0, 24, 0, 255, 0, 0, 0, 0, 255];
    assert_eq!(*decode(&file, None).unwrap(), [RED.0, BLUE.0].concat());
}

#[test]
fn a_forced_size_follows_the_longer_side() {
    let fitted = |width, height| {
        let file = file(RgbaImage::from_pixel(width, height, RED), ImageFormat::Png);
        decode(&file, Some(Fit::LongerSide([8, 6]))).unwrap().dimensions()
    };
    assert_eq!([fitted(32, 16), fitted(16, 32), fitted(4, 4), fitted(64, 1)], [(8, 4), (3, 6), (6, 6), (8, 1)]);
}

#[test]
fn zoom_keeps_the_centre() {
    let wide = RgbaImage::from_fn(12, 4, |x, _| if (4..8).contains(&x) { RED } else { BLUE });
    for source in [image::imageops::rotate90(&wide), wide] {
        let zoomed = decode(&file(source, ImageFormat::Png), Some(Fit::Zoom([2, 2]))).unwrap();
        assert_eq!(zoomed, RgbaImage::from_pixel(2, 2, RED));
    }
}

#[test]
fn saving_scales_and_jpeg_drops_alpha() {
    let source = [200, 100, 50, 77].repeat(16);
    let png = decode(&encode(&source, [4, 4], [2, 6], Encoding::Png).unwrap(), None).unwrap();
    assert_eq!(png, RgbaImage::from_pixel(2, 6, Rgba([200, 100, 50, 77])));
    let jpeg = decode(&encode(&source, [4, 4], [8, 2], Encoding::Jpeg { quality: 100 }).unwrap(), None).unwrap();
    assert_eq!(jpeg.dimensions(), (8, 2));
    assert!(jpeg[(3, 1)].0.iter().zip([200, 100, 50, 255]).all(|(got, wanted)| got.abs_diff(wanted) <= 2));
}

#[test]
fn refusals_name_the_cause() {
    assert_eq!(refusal(b""), "the stream is empty");
    assert!(refusal(b"some text that is no image").contains("not a PNG"));
    assert!(refusal(b"BM\x36\0\0\0\0\0\0\0\x36\0\0\0").contains("Bmp image; convert"));
    let huge_tga = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 255, 255, 255, 255, 24, 0];
    assert!(refusal(&huge_tga).contains("65535x65535"));
    let png = file(RgbaImage::from_pixel(9, 9, RED), ImageFormat::Png);
    assert!(decode(&png[..png.len() / 2], None).is_err());
}

#[test]
fn an_image_in_an_archive_has_a_near_end() {
    let mut archive = file(RgbaImage::from_pixel(8, 8, RED), ImageFormat::Png);
    assert_eq!(extent(&archive).unwrap(), Extent::Unknown(FIRST_READ));
    archive.resize(FIRST_READ, 7);
    assert_eq!(extent(&archive).unwrap(), Extent::Within(2 * FIRST_READ + 64 * 16));
    assert_eq!(decode(&archive, None).unwrap()[(7, 7)], RED);
}
