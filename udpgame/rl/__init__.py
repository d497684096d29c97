"""The games as environments for reinforcement learning (docs/learning.md). It needs the `rl` extra."""

try:
    from udpgame.rl.bot import as_bot
    from udpgame.rl.parallel import parallel_env
    from udpgame.rl.single import gym_env
except ModuleNotFoundError as error:
    if error.name not in ("numpy", "gymnasium", "pettingzoo"):
        raise
    advice = f"udpgame.rl needs {error.name}; install udpgame with its rl extra: pip install '.[rl]'"
    raise ModuleNotFoundError(advice, name=error.name) from None

__all__ = ["as_bot", "gym_env", "parallel_env"]
