#![allow(warnings, clippy::all)]
use dr_reader::*;
#[tokio::main(flavor="current_thread")]
async fn main(){
 let f=Hub::from_env().unwrap().fetch(|_|{}).await.unwrap();
 let m=FlanT5::load(&f).unwrap();
 for l in std::io::stdin().lines(){ let v:serde_json::Value=serde_json::from_str(&l.unwrap()).unwrap();
  let p=v[0].as_str().unwrap();
  if let Some(a)=v[1].as_array(){ let a:Vec<_>=a.iter().map(|x|x.as_str().unwrap()).collect(); println!("{}",serde_json::json!(m.weigh(p,&a,&||false).unwrap())); }
  else { let c=m.complete(p,&||false).unwrap(); println!("{}",serde_json::json!([c.text,c.probability])); }
 }
}
