//! GGML's formats, shapes and errors. The porting test of fuel has their values.

use isokern::*;

#[test]
fn formats_have_names_and_numbers() -> Result {
    let format: GgmlFormat = "iq4_xs".parse()?;
    assert_eq!((format.to_string().as_str(), format.block_length()), ("IQ4_XS", 256));
    assert_eq!((GgmlFormat::from_id(23), GgmlFormat::from_id(1)), (Some(format), None));
    for name in ["Q4_K_M", "Q4_0\0"] {
        assert!(name.parse::<GgmlFormat>().unwrap_err().message.contains("unknown format"));
    }
    Ok(())
}

#[test]
fn shapes_count_whole_blocks() -> Result {
    let (format, rows) = (GgmlFormat::Q4_K, View::hollow(DType::I32, &[5, 7])?);
    let (x, blocks) = (View::hollow(DType::F32, &[3, 512])?, View::hollow(DType::U8, &[9, 288])?);
    assert_eq!(ggml_quantize_shape(&x, format)?, [3, 288]);
    assert_eq!(ggml_dequantize_shape(&blocks, format, Some(&rows))?, [5, 7, 512]);
    assert_eq!(ggml_matmul_shape(&x, &blocks, format)?, [3, 9]);
    let error = ggml_quantize_shape(&View::hollow(DType::F32, &[576])?, format).unwrap_err();
    assert_eq!(error.kind, ErrorKind::InvalidShape);
    Ok(())
}
