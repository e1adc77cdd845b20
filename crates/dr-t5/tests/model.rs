//! The whole model, on a tiny checkpoint of made-up weights.
#![cfg(test)]

use std::fs;

use dr_t5::{CONFIG, Error, Model, TOKENIZER, WEIGHTS};
use serde_json::{Map, json};
use tempfile::TempDir;

const WIDTH: usize = 128;
const WORDS: [&str; 8] = ["<pad>", "</s>", "<unk>", "▁a", "▁b", "▁c", "▁d", "▁e"];

fn shapes() -> Vec<(String, Vec<usize>)> {
    let mut shapes = vec![
        ("shared".to_owned(), vec![WORDS.len(), WIDTH]),
        ("lm_head".to_owned(), vec![WORDS.len(), WIDTH]),
    ];
    let attention = ["q", "k", "v", "o"].as_slice();
    let own = ("SelfAttention", attention);
    let dense = ("DenseReluDense", ["wi_0", "wi_1", "wo"].as_slice());
    let stacks = [
        ("encoder", vec![own, dense]),
        ("decoder", vec![own, ("EncDecAttention", attention), dense]),
    ];
    for (stack, layers) in stacks {
        let at = format!("{stack}.block.0.layer");
        let bias = format!("{at}.0.SelfAttention.relative_attention_bias");
        shapes.extend([
            (format!("{stack}.final_layer_norm"), vec![WIDTH]),
            (bias, vec![8, 2]),
        ]);
        for (index, (kind, parts)) in layers.into_iter().enumerate() {
            shapes.push((format!("{at}.{index}.layer_norm"), vec![WIDTH]));
            let shape = |part| (format!("{at}.{index}.{kind}.{part}"), vec![WIDTH, WIDTH]);
            shapes.extend(parts.iter().map(shape));
        }
    }
    shapes
}

fn checkpoint() -> TempDir {
    let (mut header, mut data, mut state) = (Map::new(), Vec::new(), 1_u32);
    for (name, shape) in shapes() {
        let start = data.len();
        for _ in 0..shape.iter().product() {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let noise = (state as f32 / u32::MAX as f32 - 0.5) / 3.0;
            data.extend((noise + f32::from(shape.len() == 1)).to_le_bytes());
        }
        let entry = json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]});
        header.insert(format!("{name}.weight"), entry);
    }
    let header = serde_json::to_vec(&header).unwrap();
    let config = json!({
        "d_ff": WIDTH, "d_kv": WIDTH / 2, "d_model": WIDTH, "num_heads": 2, "vocab_size": 8,
        "num_layers": 1, "num_decoder_layers": 1, "feed_forward_proj": "gated-gelu",
        "decoder_start_token_id": 0, "eos_token_id": 1, "layer_norm_epsilon": 1e-6,
        "relative_attention_max_distance": 16, "relative_attention_num_buckets": 8,
    });
    let tokenizer = json!({
        "added_tokens": [{"id": 0}, {"id": 1}, {"id": 2}],
        "model": {"unk_id": 2, "vocab": WORDS.map(|word| (word, -1.0))},
    });
    let dir = TempDir::new().unwrap();
    let weights = [&(header.len() as u64).to_le_bytes()[..], &header, &data].concat();
    fs::write(dir.path().join(WEIGHTS), weights).unwrap();
    fs::write(dir.path().join(CONFIG), config.to_string()).unwrap();
    fs::write(dir.path().join(TOKENIZER), tokenizer.to_string()).unwrap();
    dir
}

#[test]
fn answers_that_share_a_pass_do_not_see_each_other() {
    let model = Model::load(checkpoint().path()).unwrap();
    let answers = ["a b c", "", "e", "d d a b"];
    let together = model.weigh("c a b", &answers, &|| false).unwrap();
    for (answer, together) in answers.into_iter().zip(together) {
        let alone = model.weigh("c a b", &[answer], &|| false).unwrap()[0];
        assert!(
            (alone / together).ln().abs() < 0.1,
            "{answer}: {alone} {together}"
        );
    }
}

#[test]
fn the_order_of_a_prompt_matters_and_any_length_will_do() {
    let model = Model::load(checkpoint().path()).unwrap();
    let weigh = |prompt: &str| model.weigh(prompt, &["a"], &|| false).unwrap()[0];
    assert_ne!(weigh("a b c"), weigh("c b a"));
    for prompt in [String::new(), "a 橋 ".repeat(400)] {
        assert!((0.0..1.0).contains(&weigh(&prompt)));
        assert!(model.complete(&prompt, &|| false).unwrap().1 <= 1.0);
    }
    assert!(matches!(model.complete("a", &|| true), Err(Error::Stopped)));
}

#[test]
fn a_damaged_file_is_named() {
    for name in [CONFIG, TOKENIZER, WEIGHTS] {
        let dir = checkpoint();
        let bytes = fs::read(dir.path().join(name)).unwrap();
        fs::write(dir.path().join(name), &bytes[..bytes.len() - 1]).unwrap();
        let error = Model::load(dir.path()).unwrap_err().to_string();
        assert!(error.contains(name), "{error}");
    }
}
