%% The Erlang half of the task benchmark. Each function takes a count.
-module(tasks).
-export([main/1, sleepers/1, start_time/1, spawns/1, spawn_joins/1, round_trips/1, sleeps_beside/1]).

main([Name, Count]) ->
    apply(?MODULE, Name, [list_to_integer(atom_to_list(Count))]),
    halt().

times(0, _) -> ok;
times(N, Action) -> Action(N), times(N - 1, Action).

start_sleepers(N) ->
    times(N, fun(_) -> spawn(fun() -> timer:sleep(3600000) end) end),
    erlang:yield().

start_time(N) ->
    {Micros, _} = timer:tc(fun() -> start_sleepers(N) end),
    io:format("~p~n", [Micros]).

sleepers(N) ->
    Before = erlang:memory(processes_used),
    start_sleepers(N),
    io:format("~p~n", [(erlang:memory(processes_used) - Before) div max(N, 1)]).

spawns(N) -> times(N, fun(_) -> spawn(fun() -> ok end) end).

spawn_joins(N) ->
    Parent = self(),
    times(N, fun(I) ->
        spawn(fun() -> Parent ! I + 1 end),
        receive Answer -> Answer = I + 1 end
    end).

echo(Parent) -> receive X -> Parent ! X, echo(Parent) end.

ping(_, 0) -> ok;
ping(Echo, N) -> Echo ! N, receive N -> ping(Echo, N - 1) end.

round_trips(N) ->
    Parent = self(),
    ping(spawn(fun() -> echo(Parent) end), N).

spin() -> spin().

sleeps_beside(N) ->
    times(N, fun(_) -> spawn(fun spin/0) end),
    {Micros, _} = timer:tc(fun() -> times(100, fun(_) -> timer:sleep(10) end) end),
    io:format("~p~n", [Micros]).
