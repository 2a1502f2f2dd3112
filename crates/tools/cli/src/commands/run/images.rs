//! Images to and from PNG files. Values are taken as they are, with no conversion from or to sRGB.

use std::io::Cursor;

use png::{BitDepth, ColorType, Decoder, Encoder, Transformations};
use scoria_cpu::Image;
use scoria_interface::Scalar;
use scoria_spirv::ImageFormat;

use crate::io;

const MAX_TEXELS: u64 = 1 << 24;

pub(super) fn check_size(sides: &[u32]) -> Result<(), String> {
    let texels = sides.iter().fold(1, |texels: u64, &side| texels.saturating_mul(side.into()));
    if texels > MAX_TEXELS {
        Err(format!("{texels} texels or invocations are more than the limit of {MAX_TEXELS}"))
    } else {
        Ok(())
    }
}

/// The picture in a PNG file: from 0 to 1 for floats, and as stored for integers.
pub(super) fn read_png(path: &str, scalar: Scalar, format: ImageFormat) -> Result<Image, String> {
    let unreadable = |error: png::DecodingError| format!("'{path}' is not a PNG file that can be read: {error}");
    let mut decoder = Decoder::new(Cursor::new(io::read(path)?));
    decoder.set_transformations(Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(unreadable)?;
    check_size(&[reader.info().width, reader.info().height])?;
    let mut bytes = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let frame = reader.next_frame(&mut bytes).map_err(unreadable)?;

    let (sample_bytes, most) = if frame.bit_depth == BitDepth::Sixteen { (2, 0xffff) } else { (1, 0xff) };
    let mut image = Image::new([frame.width, frame.height, 1], 1, 1, 1, format);
    for (texel, pixel) in image.texels.iter_mut().zip(bytes.chunks(sample_bytes * frame.color_type.samples())) {
        let sample = |index: usize| {
            pixel[index * sample_bytes..][..sample_bytes].iter().fold(0, |high, &low| high << 8 | u32::from(low))
        };
        let channels = match frame.color_type.samples() {
            1 => [sample(0), sample(0), sample(0), most],
            2 => [0, 0, 0, 1].map(sample),
            3 => [sample(0), sample(1), sample(2), most],
            _ => [0, 1, 2, 3].map(sample),
        };
        *texel = channels.map(|value| if scalar.is_float() { (value as f32 / most as f32).to_bits() } else { value });
    }
    Ok(image)
}

/// A value as a channel of an 8-bit picture.
pub(super) fn channel(scalar: Scalar, bits: u64) -> u8 {
    match scalar {
        _ if scalar.is_float() => (scalar.decode(bits) * 255.0).round() as u8,
        _ if scalar.is_signed() => scalar.sign_extend(bits).clamp(0, 255) as u8,
        _ => bits.min(255) as u8,
    }
}

pub(super) fn encode_png([width, height]: [u32; 2], rgba: &[u8]) -> Result<Vec<u8>, String> {
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, width, height);
    encoder.set_color(ColorType::Rgba);
    let written =
        encoder.write_header().and_then(|mut writer| writer.write_image_data(rgba).and_then(|()| writer.finish()));
    written.map(|()| file).map_err(|error| format!("cannot make the PNG file: {error}"))
}

/// The image as a PNG file, with its slices and layers one below the other.
pub(super) fn image_png(image: &Image, scalar: Scalar) -> Result<Vec<u8>, String> {
    let texels = image.texels.iter().flat_map(|&texel| image.quantize(texel));
    let rgba: Vec<u8> = texels.map(|bits| channel(scalar, bits.into())).collect();
    encode_png([image.size[0], image.texels.len() as u32 / image.size[0].max(1)], &rgba)
}

/// How many channels a texel of this format has.
pub(super) fn channel_count(format: ImageFormat) -> usize {
    match format {
        ImageFormat::Unknown | ImageFormat::Rgb10A2 | ImageFormat::Rgb10a2ui => 4,
        ImageFormat::R11fG11fB10f => 3,
        _ => format.to_string().bytes().take_while(u8::is_ascii_alphabetic).count(),
    }
}

/// The type in which the executor keeps the channels of an image that is read as `scalar`.
pub(super) fn channel_type(scalar: Scalar) -> Scalar {
    match scalar {
        _ if scalar.is_float() => Scalar::F32,
        _ if scalar.is_signed() => Scalar::I32,
        _ => Scalar::U32,
    }
}
