use std::convert::Infallible;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use hyper::body::{Body, Bytes, Frame};

/// A response's body that is made after its headers have gone out.
pub(super) struct LateBody(Option<Pin<Box<dyn Future<Output = String> + Send>>>);

impl LateBody {
    pub(super) fn new(text: impl Future<Output = String> + Send + 'static) -> Self {
        Self(Some(Box::pin(text)))
    }
}

impl Body for LateBody {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        let Some(text) = &mut self.0 else {
            return Poll::Ready(None);
        };
        let text = ready!(text.as_mut().poll(context));
        self.0 = None;
        Poll::Ready(Some(Ok(Frame::data(text.into()))))
    }
}
