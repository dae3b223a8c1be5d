15 value discount
: loyal? ( orders -- flag )  10 > ;
: rebate ( cents -- cents' )  100 discount - 100 */ ;
: basket ( id items -- cents )  0 -rot 0 ?do  dup i + item-price  rot + swap  loop drop ;
: price ( id items orders -- cents )  >r basket r> loyal? if rebate then  dup 5000 < if 499 + then  rule7 ;
