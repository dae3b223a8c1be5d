\ The program in tasks-1.img and machine-1.img. Both were made while `head` slept.
: doubler {: in out :}  begin in chan::next while 2* out chan::send repeat ;
: echo  pad 1 stdin read-file throw drop  pad c@ 1+ emit ;
: nap  10000 ms ;
: head ( -- doubled letter digit flag )
  1 chan::new 2 chan::new {: in out :}
  in out 2 ['] doubler task::fork drop
  0 ['] echo task::stdio {: child io :}
  s" digits" r/o open-file throw {: file :}
  pad 1 file read-file throw drop
  ['] nap 1000 task::timeout {: ior :}
  21 in chan::send  out chan::recv
  s" a" io stdio::write  pad 1 io stdio::read drop  pad c@
  pad 1 file read-file throw drop  pad c@ '0' -
  ior task::timed_out = ;
