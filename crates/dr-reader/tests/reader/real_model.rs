//! The real model, against what Hugging Face's `tokenizers` and common sense give.

use dr_reader::Hub;
use dr_t5::Model;

#[tokio::test]
#[ignore = "downloads the model"]
async fn real_model_cuts_text_as_its_own_tokenizer_does_and_reads_it() {
    let dir = Hub::from_env().unwrap().fetch(drop).await.unwrap();
    let model = Model::load(&dir).unwrap();
    for (text, ids) in [
        (
            "The bridge’s 1,200 m span—opened in 1932—cost £2.5M.",
            &[
                37, 4716, 22, 7, 1914, 3632, 3, 51, 8438, 318, 26940, 16, 957, 2668, 318, 11290,
                3996, 15967, 329, 5,
            ][..],
        ),
        (
            "ﬁnal ½ x² Ｆｕｌｌ\u{a0}width… cafe\u{301} größer",
            &[804, 209, 2, 357, 3, 226, 357, 4043, 9400, 233, 11949, 23502][..],
        ),
        (
            "a\u{200b}b\tc\n\nd\u{ad}e 橋梁 🙂 <b>{x}</b>",
            &[
                3, 9, 3, 115, 3, 75, 3, 26, 575, 15, 3, 2, 3, 2, 3, 2, 115, 3155, 2, 226, 2, 87,
                115, 3155,
            ][..],
        ),
    ] {
        assert_eq!(model.tokenize(text), ids, "{text}");
    }
    let prompt = "Work began in 1929, and the bridge opened in 1932. When did the bridge open?";
    let (answer, probability) = model.complete(prompt, &|| false).unwrap();
    assert_eq!(answer, "1932");
    let weights = model.weigh(prompt, &["1929", "1932"], &|| false).unwrap();
    assert!(
        (weights[1] - probability).abs() < 0.02 && weights[0] < 0.1,
        "{weights:?}"
    );
}
