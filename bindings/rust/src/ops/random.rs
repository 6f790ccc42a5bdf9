use super::*;

ops! {
    random_split = ik_random_split(out: &ViewMut, keys: &View);
    random_bits = ik_random_bits(out: &ViewMut, keys: &View);
    random_uniform = ik_random_uniform(out: &ViewMut, keys: &View, low: f64, high: f64);
    random_normal = ik_random_normal(out: &ViewMut, keys: &View, mean: f64, deviation: f64);
    random_categorical = ik_random_categorical(out: &ViewMut, keys: &View, logits: &View);
}

/// `ik_random_key`
pub fn random_key(seed: u64) -> [u32; 2] {
    let mut key = [0; 2];
    call!(ik_random_key(key.as_mut_ptr(), seed)).expect("every seed has a key");
    key
}
