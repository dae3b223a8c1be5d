4 chan::new constant numbers
: produce  101 1 do  i numbers chan::send  loop  numbers chan::close ;
: spin  begin again ;
: total  0 begin numbers chan::next while + repeat ;
' spin spawn  ' produce spawn  total .
